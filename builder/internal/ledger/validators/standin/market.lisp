; Stand-ins for the marketplace and vaults, for the devnet only. The escrow keeps the
; states, signers, deadlines and payouts, so that a job which is late here is late on
; mainnet. None of them reads an identity or a delegation.

(def own (input-at (inner purpose)))
(def action (tag redeemer))
(def (key-credential key) (constrData 0 (mkCons key (mkNilData unit))))
(def (signed-by key) (must "the right party signs" (signs (key-credential key))))
(def (starts-from time)
  (let ([_ _ _ _ _ _ _ interval] tx [from] interval) (must "the wait is over" (<= time (bound-time from)))))
(def (ends-by time)
  (let ([_ _ _ _ _ _ _ interval] tx [_ until] interval) (must "the deadline is met" (<= (bound-time until) time))))
(def coins (fix (fn (again xs) (if (nullList xs) 0 (+ (coin (headList xs)) (again (tailList xs)))))))
(def (paid credential least)
  (must "the payout is whole" (<= least (coins (filter (fn (output) (same (guard output) credential)) outputs)))))
(def (continuation _) (only "one output continues" (filter (fn (output) (same (guard output) (guard own))) outputs)))

(def (advert _) (and (must "an advert is updated or retired" (< 0 action)) (signed-by (inner (datum own)))))

(def (state output) (let ([_ _ _ _ _ _ _ _ _ _ _ _ _ s] (datum output)) (tag s)))
(def (refunded-to output)
  (let ([buyer _ _ _ _ _ _ _ _ _ _ _ _ _ _ refund] (datum output))
    (if (= (tag refund) 0) (guard (inner refund)) (key-credential buyer))))

(def (escrow buyer-side)
  (let ([buyer supplier _ _ _ _ payment buyer-bond supplier-bond deliver-by _ submitted-at] (datum own)
        earnings (+ (int payment) (int supplier-bond))
        accept-by (fn (_) (+ (int (inner submitted-at)) 600000))
        is (fn (wanted) (must "the state allows the action" (= (state own) wanted))))
    (and (lasts-an-hour-at-most unit)
      (if (< action 2) ; Claim or Submit
        (let (next (continuation unit))
          (and (is action) (signed-by supplier) (ends-by (int deliver-by))
               (must "the job moves on with its value" (and (= (state next) (+ action 1)) (same (value next) (value own))))))
      (if (= action 2) ; Accept
        (and (is 2) (signed-by buyer) (ends-by (accept-by unit))
             (paid (key-credential supplier) earnings) (paid buyer-side (int buyer-bond)))
      (if (= action 4) ; Release
        (and (is 2) (signed-by supplier) (starts-from (accept-by unit))
             (paid (key-credential supplier) (+ earnings (int buyer-bond))))
        (and (paid buyer-side (coin own)) ; Reclaim, or RefundRevoked
             (or (= action 5) (and (must "nothing is submitted" (< (state own) 2)) (starts-from (int deliver-by)))))))))))

(def advert-validator (advert unit))
(def escrow-validator (escrow (refunded-to own)))
(def legacy-advert-validator (and (accepts-all "legacy") (advert unit)))
(def legacy-escrow-validator (escrow (key-credential (inner (datum own)))))
(def vault-validator
  (if (= action 0)
      (and (lasts-an-hour-at-most unit) (must "a payment lowers the vault" (< (coin (continuation unit)) (coin own))))
      (let (owner (inner (datum own))) (or (= (tag owner) 1) (signed-by (inner owner))))))
