;;; Vectors, strings and hash tables: the procedures that take procedures.

(define (vector-map procedure vector . more)
  (list->vector (apply map procedure (%map vector->list (cons vector more)))))

(define (vector-for-each procedure vector . more)
  (apply for-each procedure (%map vector->list (cons vector more))))

(define (string-map procedure string . more)
  (list->string (apply map procedure (%map string->list (cons string more)))))

(define (string-for-each procedure string . more)
  (apply for-each procedure (%map string->list (cons string more))))

(define (string-join strings . separator)
  "Joins a list of strings, with a space or SEPARATOR between them."
  (let ((separator (%optional separator " ")))
    (if (null? strings)
        ""
        (apply string-append (cdr (append-map (lambda (string) (list separator string)) strings))))))

(define (string-split string separator)
  "The parts of STRING between each use of the character SEPARATOR."
  (unless (char? separator) (error "string-split needs a character, such as #\\space, not" separator))
  (let next ((rest (string->list string)) (parts '()))
    (receive (part rest) (break (lambda (char) (char=? char separator)) rest)
      (let ((parts (cons (list->string part) parts)))
        (if (null? rest) (reverse parts) (next (cdr rest) parts))))))

(define (hash-table-ref table key . missing)
  "The value of KEY. If it has none, the result of the thunk MISSING."
  (cond ((hash-table-exists? table key) (hash-table-ref/default table key #f))
        ((pair? missing) ((car missing)))
        (else (error "the hash table has no key" key))))

(define (hash-table-update! table key change . missing)
  (hash-table-set! table key (change (apply hash-table-ref table key missing))))

(define (hash-table-update!/default table key change default)
  (hash-table-set! table key (change (hash-table-ref/default table key default))))

(define (hash-table-keys table) (%map car (hash-table->alist table)))
(define (hash-table-values table) (%map cdr (hash-table->alist table)))

(define (hash-table-fold table step start)
  (%fold (lambda (entry so-far) (step (car entry) (cdr entry) so-far)) start (hash-table->alist table)))

(define (hash-table-walk table procedure)
  (for-each (lambda (entry) (procedure (car entry) (cdr entry))) (hash-table->alist table)))

(define (alist->hash-table entries . same?)
  (let ((table (apply make-hash-table same?)))
    (for-each (lambda (entry) (hash-table-update!/default table (car entry) values (cdr entry))) entries)
    table))
