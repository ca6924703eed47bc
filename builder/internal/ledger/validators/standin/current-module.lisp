; Stand-ins for the module on the identity registry, for the devnet only.

(def action (tag redeemer))
(def (owner-signs _) (let ([_ owner] (datum (input-at (inner purpose)))) (must "the owner signs" (signs owner))))

; Action 0 is each kind's second step, and 8 moves an entry of the activity list.
(def (stake name)
  (and (accepts-all name)
       (or (= action 8) (owner-signs unit))
       (or (< 0 action) (lasts-an-hour-at-most unit))))

(def current-proposal-spend-validator (stake "proposal spend"))
(def current-proposal-mint-validator (accepts-all "proposal mint"))
(def current-critique-spend-validator (stake "critique spend"))
(def current-critique-mint-validator (accepts-all "critique mint"))
(def current-endorsement-spend-validator (stake "endorsement spend"))
