;;; Multiple values, winding, exceptions, parameters and promises.

(define (call-with-values producer consumer)
  (%apply-values consumer (producer)))

(define (%dispatch cases)
  (define (%case-lambda . arguments)
    (let ((count (length arguments)))
      (let try ((cases cases))
        (cond ((null? cases) (error "no case of this case-lambda takes these values:" arguments))
              ((%accepts? (car cases) count) (apply (car cases) arguments))
              (else (try (cdr cases)))))))
  %case-lambda)

(define (dynamic-wind before thunk after)
  (before)
  (let* ((outer (%winders (cons (cons before after) (%winders))))
         (result (thunk)))
    (%winders outer)
    (after)
    result))

;; The machine calls this for a continuation that was captured among other winders.
(define (%rewind target continuation value)
  (let travel ((from (%winders)) (from-depth (length (%winders))) (to target) (to-depth (length target)))
    (cond ((eq? from to))
          ((>= from-depth to-depth)
           (%winders (cdr from))
           ((cdar from))
           (travel (cdr from) (- from-depth 1) to to-depth))
          (else
           (travel from from-depth (cdr to) (- to-depth 1))
           ((caar to))
           (%winders to))))
  (continuation value))

(define (with-exception-handler handler thunk)
  (let* ((outer (%handlers (cons handler (%handlers))))
         (result (thunk)))
    (%handlers outer)
    result))

;; Calls the current handler with the outer ones in force, and leaves them in force.
(define (%handle object)
  (let ((handlers (%handlers)))
    (when (null? handlers) (%uncaught object))
    (%handlers (cdr handlers))
    ((car handlers) object)))

(define (raise-continuable object)
  (let* ((handlers (%handlers))
         (result (%handle object)))
    (%handlers handlers)
    result))

(define (raise object)
  (%handle object)
  (if (error-object? object)
      (raise object)
      (error "a handler returned from a raise that cannot go on; leave it through a continuation:" object)))

(define (error message . irritants)
  (raise (%condition message irritants)))

;; The clauses run outside the body. If none applies, the object is raised again from where it first was.
(define (%guard body clauses)
  ((call/cc
    (lambda (outside)
      (with-exception-handler
       (lambda (object)
         (call/cc (lambda (inside) (outside (lambda () (clauses object inside)))))
         (raise-continuable object))
       (lambda ()
         (let ((result (body)))
           (lambda () result))))))))

(define (make-parameter value . converter)
  (if (null? converter)
      (%parameter value #f)
      (%parameter ((car converter) value) (car converter))))

(define (%parameterize parameters given body)
  (define (convert parameter value) ((or (%converter parameter) values) value))
  (let ((held (map convert parameters given)))
    (define (exchange!) (set! held (map %exchange! parameters held)))
    (dynamic-wind exchange! body exchange!)))

;; The state is (#t . value) or (#f . thunk). Promises in a chain come to share one, so that forcing takes no space.
(define-record-type %promise-type (%promise state) promise? (state %state %set-state!))

(define (make-promise value)
  (if (promise? value) value (%promise (cons #t value))))

(define (force promise)
  (cond ((not (promise? promise)) promise)
        ((car (%state promise)) (cdr (%state promise)))
        (else
         (let* ((next (make-promise ((cdr (%state promise)))))
                (state (%state promise)))
           (unless (car state)
             (set-car! state (car (%state next)))
             (set-cdr! state (cdr (%state next)))
             (%set-state! next state))
           (force promise)))))

(define (environment . libraries)
  (let ((fresh (%new-environment)))
    (eval (cons 'import libraries) fresh)
    fresh))

(define (scheme-report-environment version) (environment))
(define (null-environment version) (environment))

(define (call-with-port port procedure)
  (let ((result (procedure port)))
    (close-port port)
    result))

(define (call-with-output-string procedure)
  "Calls PROCEDURE with a port, and returns what it wrote there."
  (let ((port (open-output-string)))
    (procedure port)
    (get-output-string port)))

(define (with-output-to-string thunk)
  "Returns what THUNK writes."
  (call-with-output-string (lambda (port) (parameterize ((current-output-port port)) (thunk)))))
