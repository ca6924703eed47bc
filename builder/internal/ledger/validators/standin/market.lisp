; Stand-ins for the marketplace and vaults, for the devnet only.

(def advert-validator (accepts-all "advert"))
(def escrow-validator (accepts-all "escrow"))
(def vault-validator (accepts-all "vault"))
