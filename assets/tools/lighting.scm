;;; The lighting tool: choose a shot, and move, aim and colour its lights while it plays.
;;; At the console, type: tool lighting

(define chosen-light #f)

;; A row of shot-list: the name, the first frame and the length.
(define (present-shot)
  (let ((now (value 'film-frame)))
    (last (filter (lambda (shot) (<= (cadr shot) now)) (shot-list)))))

(define (lights-within part)
  (if (eq? (part-kind part) 'light)
      (list part)
      (append-map lights-within (film-parts part))))

(define (shot-lights)
  (define (present? part)
    (and (eq? (part-kind part) 'shot) (equal? (part-ref part 'name) (car (present-shot)))))
  (lights-within (find present? (film-parts))))

;; What a light's line says of a field, or #f if it says nothing.
(define (stated light field)
  (let ((entry (assq field (part-fields light))))
    (and entry (cdr entry))))

(define (light-name light)
  (stated light 'as))

(define (light-symbol light field)
  (string->symbol (format "~a.~a" (light-name light) field)))

;; The fields that a light of its kind has a use for.
(define (light-fields light)
  (case (part-ref light 'kind)
    ((sky) '(color intensity))
    ((sun) '(color intensity x y z size))
    ((point) '(color intensity x y z size))
    (else '(color intensity x y z size at-x at-y at-z angle edge))))

;; Far enough to carry a light round what it shines on.
(define (reach-of light)
  (define (written axis)
    (let ((it (part-ref light axis)))
      (abs (if (number? it) it (value (light-symbol light axis))))))
  (ceiling (* 2 (max 1 (written 'x) (written 'y) (written 'z)))))

(define (field-control light field)
  (define (offer label from to)
    (slider (light-symbol light field) from to 'label label))
  (define (offer-place label)
    (offer label (- (reach-of light)) (reach-of light)))
  (case field
    ((color) (color-picker (light-symbol light field) 'label "Colour"))
    ((intensity) (let ((it (stated light field))) (offer "Intensity" 0 (max 3 (if (number? it) (* 3 it) 0)))))
    ((size) (offer "Softness" 0 (if (eq? (part-ref light 'kind) 'sun) 30 (/ (reach-of light) 4))))
    ((angle) (offer "Cone" 1 180))
    ((edge) (offer "Edge" 0 1))
    ((x y z) (offer-place (string-upcase (symbol->string field))))
    (else (offer-place (format "Aim ~a" (string-upcase (substring (symbol->string field) 3 4)))))))

(define (add-light kind)
  (define taken (map light-name (film-steps 'light)))
  (define name
    (let next ((count 1))
      (let ((name (string->symbol (format "~a-~a" kind count))))
        (if (memq name taken) (next (+ count 1)) name))))
  (if (eq? kind 'sky)
      (light 'sky 'intensity 0.2 'as name)
      (light kind 2 4 3 'as name))
  (set! chosen-light name))

;;; Settings are kept as a script of set lines, which a shot can also load for good.

(define (settings-path)
  (define (safe character)
    (if (or (char-alphabetic? character) (char-numeric? character)) character #\-))
  (format "lights/~a.scm" (string-map safe (format "~a" (car (present-shot))))))

;; What the script said of each field when the tool first saw it, by shot and symbol.
(define first-seen '())

(define (note-lights lights)
  (for-each (lambda (light)
              (for-each (lambda (field)
                          (let ((key (list (car (present-shot)) (light-symbol light field))))
                            (unless (assoc key first-seen)
                              (set! first-seen (cons (cons key (stated light field)) first-seen)))))
                        (light-fields light)))
            lights))

;; A field is changed if it is pending, or has been committed since the tool was opened.
(define (changed? light field)
  (let ((symbol (light-symbol light field)))
    (or (memq symbol (pending-symbols))
        (not (equal? (stated light field) (cdr (assoc (list (car (present-shot)) symbol) first-seen)))))))

(define order-heading "; Lights, in order: ")

;; Fields that were left alone are not saved, or loading them would put constants in place of keys and formulas.
(define (save-lights lights)
  (define (lines light)
    (map (lambda (field) (format "(set '~s ~s)" (light-symbol light field) (value (light-symbol light field))))
         (filter (lambda (field) (changed? light field)) (light-fields light))))
  (let ((all (append-map lines lights)))
    (when (null? all)
      (error "no light has been changed, so there is nothing to save"))
    (write-file (settings-path) (cons (format "~a~s" order-heading (map light-name lights)) all))))

;; Each setting of a file, as its light's name, its field and its value.
(define (read-settings path)
  (let ((port (open-input-string (file-text path))))
    (let next ((form (read port)) (found '()))
      (cond ((eof-object? form) (reverse found))
            ((and (list? form) (= (length form) 3) (eq? (car form) 'set) (pair? (cadr form)))
             (let* ((letters (string->list (symbol->string (cadr (cadr form)))))
                    (name (reverse (cdr (or (memv #\. (reverse letters)) '(#\.))))))
               (next (read port)
                     (cons (list (string->symbol (list->string name))
                                 (string->symbol (list->string (list-tail letters (+ (length name) 1))))
                                 (list-ref form 2))
                           found))))
            (else (error (format "~a may hold only lines such as (set 'key.x 2), and not ~s" path form)))))))

;; The names of the lights that a file was saved from, in their order.
(define (saved-order path settings)
  (let ((text (file-text path))
        (start (string-length order-heading)))
    (if (and (> (string-length text) start) (string=? (substring text 0 start) order-heading))
        (read (open-input-string (substring text start (string-length text))))
        (delete-duplicates (map car settings)))))

;; A saved light goes to the one of its name. The rest go to the lights that are left, in order.
(define (load-lights path lights)
  (let* ((settings (read-settings path))
         (saved (saved-order path settings))
         (named (lambda (name) (find (lambda (light) (eq? (light-name light) name)) lights)))
         (others (map cons (remove named saved) (remove (lambda (light) (memq (light-name light) saved)) lights)))
         (target (lambda (name) (or (named name) (cond ((assq name others) => cdr) (else #f)))))
         (fits? (lambda (light field)
                  (and light (memq field (light-fields light)) (or (eq? field 'color) (number? (or (stated light field) 0))))))
         (fitting (filter (lambda (it) (fits? (target (car it)) (cadr it))) settings)))
    (for-each (lambda (it) (adjust (light-symbol (target (car it)) (cadr it)) (list-ref it 2))) fitting)
    (for-each (lambda (it)
                (unless (memq it fitting)
                  (display (format "~a.~a is left out: no light here has it, or a formula computes it\n" (car it) (cadr it)))))
              settings)))

(define (saved-settings)
  (filter (lambda (path) (and (> (string-length path) 7) (string=? (substring path 0 7) "lights/"))) (file-list)))

;;; The panel

(define (choices title items label act)
  (menu title (lambda () (for-each (lambda (item) (button (label item) 'call (lambda () (act item)))) items))))

(define (go-to-shot shot)
  (when (pair? (cdr (shot-list)))
    (play (car shot)))
  (frame (cadr shot)))

(panel "Lighting" 'live
  (lambda ()
    (let* ((all (shot-lights))
           (lights (filter light-name all))
           (current (or (find (lambda (light) (eq? (light-name light) chosen-light)) lights)
                        (and (pair? lights) (car lights)))))
      (note-lights lights)
      (choices (format "Shot: ~a" (car (present-shot))) (shot-list) (lambda (shot) (format "~a" (car shot))) go-to-shot)
      (when (null? all)
        (caption "This shot has no lights of its own. Add one."))
      (when (< (length lights) (length all))
        (button "Name the lights" 'call (lambda () (name-all 'light))))
      (when current
        (choices (format "Light: ~a" (light-name current)) (map light-name lights) (lambda (name) (format "~a" name))
                 (lambda (name) (set! chosen-light name)))
        (for-each (lambda (field) (field-control current field)) (light-fields current))
        (button "Save" 'call (lambda () (save-lights lights)))
        (unless (null? (saved-settings))
          (choices "Load" (saved-settings) (lambda (path) path) (lambda (path) (load-lights path lights)))))
      (choices "Add a light" '(sun point spot sky) (lambda (kind) (format "Add a ~a" kind)) add-light))))
