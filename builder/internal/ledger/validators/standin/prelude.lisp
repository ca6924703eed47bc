; Helpers for the stand-in validators. compile.go describes the language.

(def (abort why) (let (_ (trace (decodeUtf8 why) unit)) fail))
(def (must why ok) (if ok true (abort why)))
(def (not x) (if x false true))
(def (fix f) ((fn (x) (x x)) (fn (x) (f (fn (v) (x x v))))))

; Integers and data

(def = equalsInteger)
(def < lessThanInteger)
(def <= lessThanEqualsInteger)
(def + addInteger)
(def int unIData)
(def same equalsData)
(def (within n least most) (and (<= least n) (<= n most)))
(def (tag d) (fstPair (unConstrData d)))
(def (fields d) (sndPair (unConstrData d)))
(def (inner d) (headList (fields d)))
(def (size d) (lengthOfByteString (unBData d)))

; Lists

(def (filter keep)
  (fix (fn (again xs)
    (if (nullList xs) xs
      (let (x (headList xs) rest (again (tailList xs)))
        (if (keep x) (mkCons x rest) rest))))))
(def (any test)
  (fix (fn (again xs) (and (not (nullList xs)) (or (test (headList xs)) (again (tailList xs)))))))
(def (all test xs) (not (any (fn (x) (not (test x))) xs)))
(def length (fix (fn (again xs) (if (nullList xs) 0 (+ 1 (again (tailList xs)))))))
(def (first why test xs) (let (found (filter test xs)) (if (nullList found) (abort why) (headList found))))
(def (only why xs) (if (= (length xs) 1) (headList xs) (abort why)))

; Values

(def (entries key map) (filter (fn (entry) (same (fstPair entry) (bData key))) (unMapData map)))
(def (tokens policy value)
  (let (found (entries policy value)) (if (nullList found) found (unMapData (sndPair (headList found))))))
(def (quantity policy name value)
  (let (found (entries name (mapData (tokens policy value))))
    (if (nullList found) 0 (int (sndPair (headList found))))))

; Outputs

(def (value output) (let ([_ v] output) v))
(def (coin output) (quantity "" "" (value output)))
(def (holds policy name output) (= (quantity policy name (value output)) 1))
(def (has-datum output) (let ([_ _ d] output) (= (tag d) 2)))
(def (datum output) (let ([_ _ d] output) (inner d)))
(def (guard output) (inner (inner output)))
(def (at script output) (and (= (tag (guard output)) 1) (same (inner (guard output)) (bData script))))
(def (has-stake-part output) (let ([_ stake] (inner output)) (= (tag stake) 0)))
(def (token-name policy output) (unBData (fstPair (only "exactly one token of the policy" (tokens policy (value output))))))

; The transaction, from the script context

(def tx (inner context))
(def redeemer (let ([_ r] context) r))
(def purpose (let ([_ _ p] context) p))
(def (resolved input) (let ([_ output] input) output))
(def resolve
  (fix (fn (again xs) (if (nullList xs) xs (mkCons (resolved (headList xs)) (again (tailList xs)))))))
(def inputs (unListData (inner tx)))
(def spent (resolve inputs))
(def referenced (let ([_ xs] tx) (resolve (unListData xs))))
(def outputs (let ([_ _ xs] tx) (unListData xs)))
(def minted (let ([_ _ _ _ v] tx) v))
(def (spends ref) (fn (input) (same (inner input) ref)))
(def (input-at ref) (resolved (first "the input is spent" (spends ref) inputs)))
(def (signs owner)
  (let ([_ _ _ _ _ _ _ _ keys] tx) (and (= (tag owner) 0) (any (same (inner owner)) (unListData keys)))))
(def (pays owner least)
  (any (fn (output) (and (same (guard output) owner) (<= least (coin output)))) outputs))

; The second generation's stand-ins check only what all of its validators share.
; Golden files hold what the deployed ones accepted.

(def (bound-time end) (int (inner (inner end))))
(def (lasts-an-hour-at-most _)
  (let ([_ _ _ _ _ _ _ interval] tx [from until] interval)
    (must "the validity interval has both bounds, an hour apart at most"
      (and (= (tag (inner from)) 1) (= (tag (inner until)) 1)
           (<= (bound-time until) (+ (bound-time from) 3600000))))))
; The name gives each script a hash of its own.
(def (accepts-all name) (must name true))
