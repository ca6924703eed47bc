; Stand-ins for the module on the identity registry, for the devnet only.

(def current-proposal-spend-validator (accepts-all "proposal spend"))
(def current-proposal-mint-validator (accepts-all "proposal mint"))
(def current-critique-spend-validator (accepts-all "critique spend"))
(def current-critique-mint-validator (accepts-all "critique mint"))
(def current-endorsement-spend-validator (accepts-all "endorsement spend"))
