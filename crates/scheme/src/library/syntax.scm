;;; Derived syntax. Names that start with % are hidden from scripts.

(define-syntax when
  (syntax-rules () ((_ test body ...) (if test (begin body ...)))))

(define-syntax unless
  (syntax-rules () ((_ test body ...) (if test (%nothing) (begin body ...)))))

(define-syntax case
  (syntax-rules ()
    ((_ key (data body ...) ...)
     (let ((value key))
       (cond ((%case-test value data) (%case-body value body ...)) ...)))))

(define-syntax %case-test
  (syntax-rules (else)
    ((_ value else) #t)
    ((_ value (datum ...)) (memv value '(datum ...)))
    ((_ value other) (syntax-error "a clause of case starts with a list of data, not" other))))

(define-syntax %case-body
  (syntax-rules (=>)
    ((_ value => receiver) (receiver value))
    ((_ value body ...) (begin body ...))))

(define-syntax do
  (syntax-rules ()
    ((_ ((variable start step ...) ...) (test result ...) command ...)
     (let do ((variable start) ...)
       (if test
           (begin result ...)
           (begin command ... (do (begin variable step ...) ...)))))))

(define-syntax receive
  (syntax-rules ()
    ((_ formals expression body ...) (%apply-values (lambda formals body ...) expression))))

(define-syntax let*-values
  (syntax-rules ()
    ((_ () body ...) (let () body ...))
    ((_ ((formals expression) more ...) body ...)
     (receive formals expression (let*-values (more ...) body ...)))))

(define-syntax let-values
  (syntax-rules ()
    ((_ ((formals expression) ...) body ...) (%let-values ((formals expression) ...) () body ...))))

;; Every expression is evaluated, outside the new variables, before any of them is bound.
(define-syntax %let-values
  (syntax-rules ()
    ((_ () evaluated body ...) (let*-values evaluated body ...))
    ((_ ((formals expression) more ...) (evaluated ...) body ...)
     (let ((result expression))
       (%let-values (more ...) (evaluated ... (formals result)) body ...)))))

(define-syntax define-values
  (syntax-rules ()
    ((_ (variable ...) expression) (%define-each (variable ...) (variable ...) expression))
    ((_ (variable ... . rest) expression) (%define-each (variable ... rest) (variable ... . rest) expression))))

(define-syntax %define-each
  (syntax-rules ()
    ((_ (variable ...) formals expression)
     (begin
       (define left (receive formals expression (list variable ...)))
       (define variable (let ((value (car left))) (set! left (cdr left)) value))
       ...))))

(define-syntax define-record-type
  (syntax-rules ()
    ((_ type constructor predicate (field accessor ...) ...)
     (begin
       (define kind (%record-type 'type '(field ...)))
       (%define-type type constructor kind)
       (%define-constructor kind constructor (field ...))
       (%define-predicate kind predicate)
       (%define-field kind field accessor ...)
       ...))))

;; A constructor that has the type's own name takes it.
(define-syntax %define-type
  (syntax-rules ()
    ((_ type (name . fields) kind)
     (begin
       (define-syntax choose (syntax-rules (type) ((_ type) (begin)) ((_ other) (define type kind))))
       (choose name)))
    ((_ type name kind) (%define-type type (name) kind))))

(define-syntax %define-constructor
  (syntax-rules ()
    ((_ type #f fields) (begin))
    ((_ type (name field ...) fields) (define name (%record-constructor 'name type '(field ...))))
    ((_ type name fields) (define name (%record-constructor 'name type 'fields)))))

(define-syntax %define-predicate
  (syntax-rules ()
    ((_ type #f) (begin))
    ((_ type name) (define name (%record-test 'name type)))))

(define-syntax %define-field
  (syntax-rules ()
    ((_ type field) (begin))
    ((_ type field getter) (define getter (%record-getter 'getter type 'field)))
    ((_ type field getter setter)
     (begin (%define-field type field getter) (define setter (%record-setter 'setter type 'field))))
    ((_ type field more ...) (syntax-error "a field has a getter and at most one setter:" field))))

(define-syntax case-lambda
  (syntax-rules ()
    ((_ (formals body ...) ...) (%dispatch (list (lambda formals body ...) ...)))))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) body ...)
     (%parameterize (list parameter ...) (list value ...) (lambda () body ...)))))

(define-syntax guard
  (syntax-rules ()
    ((_ (variable clause ...) body ...)
     (%guard (lambda () body ...) (lambda (variable raise-again) (%guard-clauses (raise-again) clause ...))))))

(define-syntax %guard-clauses
  (syntax-rules (else)
    ((_ otherwise clause ... (else result ...)) (cond clause ... (else result ...)))
    ((_ otherwise clause ...) (cond clause ... (else otherwise)))))

(define-syntax delay-force
  (syntax-rules () ((_ expression) (%promise (cons #f (lambda () expression))))))

(define-syntax delay
  (syntax-rules () ((_ expression) (delay-force (%promise (cons #t expression))))))

(define-syntax assert
  (syntax-rules () ((_ test) (or test (error "this assertion does not hold:" 'test)))))
