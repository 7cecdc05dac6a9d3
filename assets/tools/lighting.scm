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

(define (light-name light)
  (let ((entry (assq 'as (part-fields light))))
    (and entry (cdr entry))))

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
    ((intensity) (let ((it (part-ref light field))) (offer "Intensity" 0 (max 3 (if (number? it) (* 3 it) 0)))))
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

(define (light-symbols lights)
  (append-map (lambda (light) (map (lambda (field) (light-symbol light field)) (light-fields light))) lights))

(define (save-lights lights)
  (write-file (settings-path)
              (map (lambda (symbol) (format "(set '~s ~s)" symbol (value symbol))) (light-symbols lights))))

;; A setting of a light that this shot lacks is passed over.
(define (load-lights path lights)
  (let ((port (open-input-string (file-text path)))
        (known (light-symbols lights)))
    (do ((form (read port) (read port))) ((eof-object? form))
      (unless (and (list? form) (= (length form) 3) (eq? (car form) 'set) (pair? (cadr form)))
        (error (format "~a may hold only lines such as (set 'key.x 2), and not ~s" path form)))
      (let ((symbol (cadr (cadr form))))
        (when (memq symbol known)
          (adjust symbol (list-ref form 2)))))))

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
