;;; Flyby's own syntax and procedures.

(define-syntax define-command
  (syntax-rules ()
    ((_ (name parameter ...) body ...) (%command name () (parameter ...) (parameter ...) body ...))))

;; Gathers the parameters' names. Those that have a default are filled in when a call leaves them out.
(define-syntax %command
  (syntax-rules ()
    ((_ name ((variable default ...) ...) () declared body ...)
     (begin
       (define run (lambda (variable ...) body ...))
       (define (name . given)
         (apply run (%with-defaults 'name given (list (list default ...) ...))))
       (%define-command 'name 'declared run name)))
    ((_ name (done ...) ((variable type default ...) more ...) rest ...)
     (%command name (done ... (variable default ...)) (more ...) rest ...))
    ((_ name (done ...) (variable more ...) rest ...) (%command name (done ... (variable)) (more ...) rest ...))))

(define (%with-defaults name given defaults)
  (let ((missing (drop defaults (min (length given) (length defaults)))))
    (when (or (> (length given) (length defaults)) (memq '() missing))
      (error (format "~a cannot take ~a values; (describe '~a) shows what it takes" name (length given) name)))
    (append given (concatenate missing))))

(define (color=? a b)
  "Whether two colours are the same, however each is written. A symbol or a formula of the film equals none."
  (define (plain color)
    (let ((text (if (symbol? color) (symbol->string color) color)))
      (and (string? text) (guard (problem (#t #f)) (mix text text 0)))))
  (and (plain a) (equal? (plain a) (plain b))))
