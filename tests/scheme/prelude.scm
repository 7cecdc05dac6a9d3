;;; Runs before each file of the corpus, in Flyby and in Guile.
(cond-expand
 (guile
  (import (scheme base) (scheme case-lambda) (scheme char) (scheme cxr) (scheme eval) (scheme inexact) (scheme lazy)
          (scheme read) (scheme repl) (scheme write)
          (except (srfi 1) map for-each member assoc list-copy)
          (except (srfi 69) hash string-hash)
          (only (ice-9 format) format)))
 (else))

;; Writes each expression's values on one line. One that raises is written as "raised".
(define-syntax show
  (syntax-rules ()
    ((_ expression ...)
     (begin
       (for-each (lambda (value) (write value) (write-string " "))
                 (guard (problem (#t '(raised))) (call-with-values (lambda () expression) list)))
       ...
       (write-string ".")
       (newline)))))
