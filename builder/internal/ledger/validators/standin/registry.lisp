; A stand-in for the agent registry, for the devnet only. It is not the deployed
; validator: it checks the same main rules, so that tests mean something.

(def deposit 10000000)

(def (valid-profile profile)
  (let ([owner name description capabilities framework endpoint _] profile)
    (and (must "the owner is a key" (= (tag owner) 0))
         (must "the profile is within its limits"
           (and (= (length (fields profile)) 7)
                (<= (size name) 256) (<= (size description) 1024)
                (<= (size framework) 128) (<= (size endpoint) 512)
                (<= (length (unListData capabilities)) 32)
                (all (fn (capability) (<= (size capability) 128)) (unListData capabilities)))))))

(def (registered-at profile) (let ([_ _ _ _ _ _ time] profile) time))

(def (agent-output self name)
  (only "one registry output holds the token"
    (filter (fn (output) (and (at self output) (not (has-stake-part output)) (holds self name output))) outputs)))

(def (register self seed)
  (let (name (blake2b_256 (serialiseData seed)) output (agent-output self name))
    (and (must "the seed is spent" (any (spends seed) inputs))
         (must "only the seed's token is minted" (and (= (length (tokens self minted)) 1) (= (quantity self name minted) 1)))
         (must "the deposit is paid" (<= deposit (coin output)))
         (must "the owner signs" (signs (inner (datum output))))
         (valid-profile (datum output)))))

(def (update self input)
  (let (output (agent-output self (token-name self input)))
    (and (must "one agent is spent" (= (length (filter (at self) spent)) 1))
         (must "the coin stays" (<= (coin input) (coin output)))
         (must "the registration time stays" (same (registered-at (datum input)) (registered-at (datum output))))
         (valid-profile (datum output)))))

(def (deregister self input)
  (and (must "the token is burnt" (= (quantity self (token-name self input) minted) -1))
       (must "one output returns the deposit" (pays (inner (datum input)) deposit))))

(def (mint self)
  (if (= (tag redeemer) 0)
      (register self (inner redeemer))
      (must "tokens are only burnt" (all (fn (token) (< (int (sndPair token)) 0)) (tokens self minted)))))

(def (spend input)
  (let (self (unBData (inner (guard input))))
    (and (must "the owner signs" (signs (inner (datum input))))
         (if (= (tag redeemer) 0) (update self input) (deregister self input)))))

(def registry-validator
  (if (= (tag purpose) 0) (mint (unBData (inner purpose))) (spend (input-at (inner purpose)))))
