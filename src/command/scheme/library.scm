;;; Flyby's own syntax.

(define-syntax define-command
  (syntax-rules ()
    ((_ (name parameter ...) help body ...) (%command name () (parameter ...) (parameter ...) help body ...))))

;; Gathers the parameters' names. Those that have a default are filled in when a call leaves them out.
(define-syntax %command
  (syntax-rules ()
    ((_ name ((variable default ...) ...) () declared help body ...)
     (begin
       (define (name . given)
         help
         (apply (lambda (variable ...) body ...) (%with-defaults 'name given (list (list default ...) ...))))
       (%define-command 'name 'declared help name)))
    ((_ name (done ...) ((variable type default ...) more ...) rest ...)
     (%command name (done ... (variable default ...)) (more ...) rest ...))
    ((_ name (done ...) (variable more ...) rest ...) (%command name (done ... (variable)) (more ...) rest ...))))

(define (%with-defaults name given defaults)
  (let ((missing (drop defaults (min (length given) (length defaults)))))
    (when (or (> (length given) (length defaults)) (memq '() missing))
      (error (format "~a cannot take ~a values; (describe '~a) shows what it takes" name (length given) name)))
    (append given (concatenate missing))))
