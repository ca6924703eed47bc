; Stand-ins for the Self-Improvement Module, for the devnet only. They are not the
; deployed validators: they check the same main rules, so that tests mean something.
; There is no oracle, so nothing can be adopted, rejected or extended.

(def cross-refs
  (datum (first "the cross-references are referenced"
    (fn (output) (not (nullList (tokens cross-refs-policy (value output))))) referenced)))
(def proposal-script (let ([hash] cross-refs) (unBData hash)))
(def critique-script (let ([_ hash] cross-refs) (unBData hash)))
(def proposal-policy (let ([_ _ hash] cross-refs) (unBData hash)))
(def critique-policy (let ([_ _ _ hash] cross-refs) (unBData hash)))

(def params (fields (datum (first "the parameters are referenced" (at params-holder) referenced))))
(def (param n) (int (headList ((fix (fn (drop n xs) (if (= n 0) xs (drop (+ n -1) (tailList xs))))) n params))))

(def action (tag redeemer))
(def own (input-at (inner purpose)))
(def record (datum own))
(def agent (inner record))
(def owner (let ([_ credential] record) credential))
(def (owner-signs _) (must "the owner signs" (signs owner)))
(def (registered _)
  (must "the agent is registered"
    (any (fn (output) (and (at registry output) (holds registry (unBData agent) output))) referenced)))
(def (named prefix source) (appendByteString prefix (sliceByteString 0 27 (blake2b_256 source))))
(def (relocked output) (and (same (inner output) (inner own)) (has-datum output) (same (datum output) record)))

; Proposals

(def now
  (let ([_ _ _ _ _ _ _ range] tx bound (inner (inner range)))
    (if (= (tag bound) 1) (int (inner bound)) (abort "the transaction has a validity start"))))

(def is-activity (holds proposal-policy (named "pact_" (unBData agent))))
(def (next-activity count time)
  (let ([did _ n t] (datum (first "the activity is returned" (fn (o) (and (at proposal-script o) (is-activity o))) outputs)))
    (must "the activity is counted" (and (same did agent) (= (int n) count) (= (int t) time)))))

(def (valid-subject subject)
  (let (type (tag subject))
    (or (= type 4)
        (and (= type 0) (any (same (inner subject)) (unListData parameter-names)))
        (and (= type 1) (within (int (inner subject)) 1 (param 14)))
        (and (= type 2) (= (size (inner subject)) 32))
        (and (= type 3) (< 0 (int (inner subject)))))))

(def (valid-terms subject stake window priority)
  (if (= (tag priority) 0)
      (and (must "the stake is enough" (<= (param 0) stake))
           (must "the window is within bounds" (within window (param 3) (param 4))))
      (and (must "the type allows an emergency" (or (= (tag subject) 0) (= (tag subject) 2)))
           (must "the stake is enough" (<= (multiplyInteger (param 0) (param 15)) (multiplyInteger stake 1000)))
           (must "the window is the emergency window" (= window (param 16))))))

(def (count-submission earlier)
  (if (nullList earlier)
      (and (must "both tokens are minted" (= (length (tokens proposal-policy minted)) 2))
           (next-activity 1 now))
      (let ([_ _ count time] (datum (headList earlier)))
        (and (must "one token is minted" (= (length (tokens proposal-policy minted)) 1))
             (must "the cooldown is over" (<= (+ (int time) (param 7)) now))
             (must "the agent is under the cap" (< (int count) (param 6)))
             (next-activity (+ (int count) 1) now)))))

(def (submit _)
  (let ([_ _ hash subject uri stake _ window priority amendments _ state] record
        name (named "prop_" (serialiseData (inner purpose))))
    (and (owner-signs unit)
         (registered unit)
         (must "the document is named" (and (= (size hash) 32) (< 0 (size uri))))
         (must "the proposal is new" (and (= (tag state) 0) (= (int amendments) 0)))
         (must "the type's rules hold" (valid-subject subject))
         (valid-terms subject (int stake) (int window) priority)
         (must "the proposal token is minted" (= (quantity proposal-policy name minted) 1))
         (must "the stake is locked with the token"
           (any (fn (o) (and (relocked o) (holds proposal-policy name o) (<= (int stake) (coin o)))) outputs))
         (count-submission (filter is-activity spent)))))

(def (close _)
  (let ([_ _ _ _ _ stake] record
        [_ _ count time] (datum (first "the activity is spent" is-activity spent)))
    (and (must "the proposal token is burnt" (= (quantity proposal-policy (token-name proposal-policy own) minted) -1))
         (must "one output returns the stake" (pays owner (int stake)))
         (next-activity (+ (int count) -1) (int time)))))

(def (expire _)
  (let ([_ _ _ _ _ _ submitted window] record)
    (and (must "the window is over" (< (+ (int submitted) (int window)) now)) (close unit))))

(def (amend _)
  (let ([hash uri] redeemer
        [_ _ old-hash _ _ old-stake _ _ _ old-count] record
        [did credential new-hash _ new-uri stake _ _ _ count _ state] (datum (first "the amendment is an output" has-datum outputs)))
    (and (owner-signs unit)
         (must "amendments are left" (< (int old-count) (param 5)))
         (must "the document changes" (and (not (same hash old-hash)) (same new-hash hash) (same new-uri uri)))
         (must "the author and the stake stay" (and (same did agent) (same credential owner) (same stake old-stake)))
         (must "the amendment is recorded"
           (and (= (int count) (+ (int old-count) 1)) (= (tag state) 1) (same (inner state) old-hash))))))

(def proposal-spend-validator
  (if (= action 0) (submit unit)
  (if (= action 1) (and (owner-signs unit) (close unit))
  (if (= action 2) (amend unit)
  (if (= action 5) (expire unit)
    (must "an activity is spent with a proposal"
      (and (= action 8) (is-activity own) (< 1 (length (filter (at proposal-script) spent))))))))))

(def proposal-mint-validator (must "a proposal input is spent" (any (at proposal-script) spent)))

; Critiques and endorsements

(def (active-proposer _)
  (let ([did _ _ _ _ _ _ _ _ _ _ state] (datum (first "a proposal is referenced" (at proposal-script) referenced)))
    (if (<= (tag state) 1) did (abort "the proposal is active"))))

(def (valid-response stake least may-be-proposer)
  (and (registered unit)
       (must "the stake is enough" (<= least (int stake)))
       (must "the agent is not the proposer" (or (not (same (active-proposer unit) agent)) may-be-proposer))
       (must "the stake is locked again" (any relocked outputs))))

(def (burns-critique-token _)
  (must "the critique token is burnt"
    (or (nullList (tokens critique-policy (value own)))
        (= (quantity critique-policy (token-name critique-policy own) minted) -1))))

(def critique-spend-validator
  (let ([_ _ _ hash _ type stake _ incorporated] record)
    (and (owner-signs unit)
      (if (= action 0)
          (and (must "the document is named" (= (size hash) 32))
               (must "a critique token is minted" (= (length (tokens critique-policy minted)) 1))
               (valid-response stake (param 1) (= (tag type) 2)))
      (if (= action 1)
          (let (_ (active-proposer unit))
            (and (must "the critique is not incorporated" (= (tag incorporated) 0)) (burns-critique-token unit)))
          (and (must "the action is known" (= action 4)) (burns-critique-token unit)))))))

(def critique-mint-validator (must "a critique input is spent" (any (at critique-script) spent)))

(def endorsement-spend-validator
  (let ([_ _ _ stake] record _ cross-refs)
    (and (owner-signs unit)
         (if (= action 0) (valid-response stake (param 2) false) (must "the action is known" (= action 1))))))
