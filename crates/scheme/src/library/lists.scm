;;; Lists: R7RS's procedures that take procedures, the common part of SRFI 1, and sorting.
;;; None of them recurses on the length of a list, or changes a result that a continuation may hand out again.

(define (%optional given default) (if (pair? given) (car given) default))

(define (%end! tail)
  (unless (null? tail) (error "a list is needed here, but this one ends in or is" tail)))

(define (%fold step so-far items)
  (if (pair? items)
      (%fold step (step (car items) so-far) (cdr items))
      (begin (%end! items) so-far)))

(define (%map procedure items)
  (reverse (%fold (lambda (item done) (cons (procedure item) done)) '() items)))

;; The first items of all the lists, then the second ones, until one list ends.
(define (%rows lists)
  (let collect ((lists lists) (rows '()))
    (if (memq #f (%map pair? lists))
        (begin (%map %end! (remove pair? lists)) (reverse rows))
        (collect (%map cdr lists) (cons (%map car lists) rows)))))

;; Calls (walk procedure items), where the items are rows if there are several lists.
(define (%across walk procedure items more)
  (if (null? more)
      (walk procedure items)
      (walk (lambda (row) (apply procedure row)) (%rows (cons items more)))))

(define (map procedure items . more) (%across %map procedure items more))

(define (for-each procedure items . more)
  (%across (lambda (procedure items) (%fold (lambda (item _) (procedure item)) #f items)) procedure items more)
  (%nothing))

(define (fold step start items . more)
  (if (null? more)
      (%fold step start items)
      (%fold (lambda (row so-far) (apply step (append row (list so-far)))) start (%rows (cons items more)))))

(define (fold-right step start items . more)
  (if (null? more)
      (%fold step start (reverse items))
      (fold-right (lambda (row so-far) (apply step (append row (list so-far)))) start (%rows (cons items more)))))

(define (fold-left step start items . more)
  (%fold (lambda (row so-far) (apply step so-far row)) start (%rows (cons items more))))

(define (reduce step empty items) (if (null? items) empty (%fold step (car items) (cdr items))))
(define (reduce-right step empty items) (reduce step empty (reverse items)))
(define (append-map procedure items . more) (concatenate (%across %map procedure items more)))
(define (filter-map procedure items . more) (filter values (%across %map procedure items more)))
(define (concatenate lists) (apply append lists))
(define (append-reverse items tail) (%fold cons tail items))
(define (zip items . more) (%rows (cons items more)))

(define (unfold stop? make next seed . tail)
  (let grow ((seed seed) (done '()))
    (if (stop? seed)
        (append-reverse done (if (pair? tail) ((car tail) seed) '()))
        (let ((item (make seed))) (grow (next seed) (cons item done))))))

(define (list-tabulate count make)
  (unfold (lambda (index) (>= index count)) make (lambda (index) (+ index 1)) 0))

(define (iota count . start-and-step)
  (let ((start (%optional start-and-step 0))
        (step (if (pair? start-and-step) (%optional (cdr start-and-step) 1) 1)))
    (list-tabulate count (lambda (index) (+ start (* index step))))))

(define (filter keep? items)
  (reverse (%fold (lambda (item kept) (if (keep? item) (cons item kept) kept)) '() items)))

(define (remove drop? items) (filter (lambda (item) (not (drop? item))) items))

(define (partition keep? items)
  (let ((marked (%map (lambda (item) (cons (keep? item) item)) items)))
    (values (%map cdr (filter car marked)) (%map cdr (remove car marked)))))

(define (count test items . more) (length (filter values (%across %map test items more))))

(define (find-tail test items)
  (cond ((not (pair? items)) (%end! items) #f)
        ((test (car items)) items)
        (else (find-tail test (cdr items)))))

(define (find test items) (cond ((find-tail test items) => car) (else #f)))

(define (any test items . more)
  (define (walk test items) (and (pair? items) (or (test (car items)) (walk test (cdr items)))))
  (%across walk test items more))

(define (every test items . more)
  (define (walk test items)
    (let next ((items items) (result #t))
      (if (and result (pair? items)) (next (cdr items) (test (car items))) result)))
  (%across walk test items more))

(define (list-index test items . more)
  (define (walk test items) (cond ((find-tail test items) => (lambda (tail) (- (length items) (length tail)))) (else #f)))
  (%across walk test items more))

(define (member item items . same?)
  (let ((same? (%optional same? equal?)))
    (find-tail (lambda (other) (same? item other)) items)))

(define (assoc key entries . same?)
  (let ((same? (%optional same? equal?)))
    (find (lambda (entry) (same? key (car entry))) entries)))

(define (delete item items . same?)
  (let ((same? (%optional same? equal?)))
    (remove (lambda (other) (same? item other)) items)))

(define (delete-duplicates items . same?)
  (let ((same? (%optional same? equal?)))
    (define (add item kept) (if (any (lambda (earlier) (same? earlier item)) kept) kept (cons item kept)))
    (reverse (%fold add '() items))))

(define (alist-cons key value entries) (cons (cons key value) entries))
(define (alist-copy entries) (%map (lambda (entry) (cons (car entry) (cdr entry))) entries))

(define (alist-delete key entries . same?)
  (let ((same? (%optional same? equal?)))
    (remove (lambda (entry) (same? key (car entry))) entries)))

(define (take items count)
  (unless (<= 0 count) (error "take needs a count from 0 up, not" count))
  (let next ((rest items) (left count) (taken '()))
    (cond ((<= left 0) (reverse taken))
          ((pair? rest) (next (cdr rest) (- left 1) (cons (car rest) taken)))
          (else (error "take needs a longer list than" items)))))

(define (drop items count) (list-tail items count))
(define (take-right items count) (drop items (- (length items) count)))
(define (drop-right items count) (take items (- (length items) count)))
(define (split-at items count) (values (take items count) (drop items count)))

(define (span test items)
  (let next ((rest items) (taken '()))
    (if (and (pair? rest) (test (car rest)))
        (next (cdr rest) (cons (car rest) taken))
        (values (reverse taken) rest))))

(define (break test items) (span (lambda (item) (not (test item))) items))
(define (take-while test items) (receive (taken rest) (span test items) taken))
(define (drop-while test items) (receive (taken rest) (span test items) rest))
(define (last-pair items) (if (pair? (cdr items)) (last-pair (cdr items)) items))
(define (last items) (car (last-pair items)))
(define (first items) (list-ref items 0))
(define (second items) (list-ref items 1))
(define (third items) (list-ref items 2))
(define (fourth items) (list-ref items 3))
(define (fifth items) (list-ref items 4))

(define (lset-adjoin same? items . more)
  (%fold (lambda (item all) (if (member item all same?) all (cons item all))) items more))

(define (lset-union same? . lists)
  (reduce (lambda (items all) (if (null? all) items (apply lset-adjoin same? all items))) '() lists))

(define (lset-intersection same? items . others)
  (filter (lambda (item) (every (lambda (other) (member item other same?)) others)) items))

(define (lset-difference same? items . others)
  (remove (lambda (item) (any (lambda (other) (member item other same?)) others)) items))

(define (merge left right less?)
  "Merges two sorted lists. Of equal items, those of LEFT come first."
  (let next ((left left) (right right) (merged '()))
    (cond ((null? left) (append-reverse merged right))
          ((null? right) (append-reverse merged left))
          ((less? (car right) (car left)) (next left (cdr right) (cons (car right) merged)))
          (else (next (cdr left) right (cons (car left) merged))))))

(define (sort sequence less?)
  "A sorted copy of a list or a vector. Equal items keep their order."
  (define (sorted items count)
    (if (= count 1)
        (list (car items))
        (let ((half (quotient count 2)))
          (merge (sorted items half) (sorted (list-tail items half) (- count half)) less?))))
  (cond ((vector? sequence) (list->vector (sort (vector->list sequence) less?)))
        ((null? sequence) '())
        ((list? sequence) (sorted sequence (length sequence)))
        (else (error "sort needs a list or a vector first, not" sequence))))

(define (list-sort less? items) (sort items less?))
