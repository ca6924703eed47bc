; Stand-ins for the identity registry, attestations and delegations, for the devnet only.

(def (mints-from-seed self seed)
  (must "the seed is spent and names the token"
    (and (any (spends seed) inputs) (= (quantity self (blake2b_256 (serialiseData seed)) minted) 1))))

(def (record name)
  (and (accepts-all name)
       (lasts-an-hour-at-most unit)
       (if (and (= (tag purpose) 0) (= (tag redeemer) 0))
           (mints-from-seed (unBData (inner purpose)) (inner redeemer))
           true)))

(def identity-validator (record "identity"))
(def attestation-validator (record "attestation"))
(def delegation-validator (record "delegation"))
