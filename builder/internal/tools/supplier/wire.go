// Package supplier is the HTTP protocol of the marketplace's suppliers: the jobs that
// a buyer prepares, the Client that sends them, and the messages that a server needs.
package supplier

import (
	"net/http"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

// The routes that every supplier serves. Kind.Route gives the one for jobs.
const (
	CapabilityRoute = "/capability"
	StatusRoute     = "/status"
)

// Capability answers CapabilityRoute.
type Capability struct {
	Capability      string          `json:"capability_id"`
	Model           string          `json:"model"`
	MaxOutputTokens uint64          `json:"max_output_tokens"`
	MaxProcessingMS uint64          `json:"max_processing_ms"`
	Price           amount.Lovelace `json:"price_lovelace"`
	Advert          cardano.OutRef  `json:"advert_ref"`
	Supplier        cardano.Hash28  `json:"supplier_pkh"`
	PublicKey       cardano.Hex     `json:"pub_key_hex"`
	Agent           cardano.Hash32  `json:"agent_id"`
	AgentDID        string          `json:"agent_did"`
}

// Liveness is whether a supplier can take a job.
type Liveness string

// What a supplier says of itself.
const (
	Free    Liveness = "free"
	Working Liveness = "working"
	Offline Liveness = "offline"
)

// Status answers StatusRoute.
type Status struct {
	Status         Liveness       `json:"status"`
	LastSeen       string         `json:"last_seen"` // ISO 8601
	ActiveSessions int            `json:"active_sessions"`
	MaxSessions    int            `json:"max_sessions"`
	CurrentEscrow  cardano.OutRef `json:"current_escrow_ref,omitzero"`
}

// Request is the body that starts a Template job. Its prompt hash is receipt.Sum of
// the payload as it arrives.
type Request struct {
	Escrow  string `json:"escrow_ref"`
	Payload string `json:"payload"`
}

// The statuses of a job that has no result.
const (
	JobAccepted = "accepted"
	JobRunning  = "running"
	JobFailed   = "failed"
)

// Progress is a 202: the answer to a Request, with a JobID, or to a poll.
type Progress struct {
	JobID  string         `json:"job_id,omitzero"`
	Status string         `json:"status"`
	Escrow cardano.OutRef `json:"escrow_ref"`
}

// Done is the 200 that answers the poll of a Template job. Its response hash is
// receipt.Sum of the content.
type Done struct {
	Choices   []Choice        `json:"choices"`
	Usage     Usage           `json:"usage"`
	Receipt   receipt.Receipt `json:"receipt"`
	Signature cardano.Hex     `json:"receipt_signature"`
	Escrow    cardano.OutRef  `json:"escrow_ref"`
	Submitted cardano.OutRef  `json:"submitted_ref,omitzero"`
}

// Choice holds a Template job's result.
type Choice struct {
	Index        int     `json:"index"`
	Message      Message `json:"message"`
	FinishReason string  `json:"finish_reason"`
}

// Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Usage repeats the receipt's counts, which are zero for a Template job.
type Usage struct {
	PromptTokens     receipt.Count `json:"prompt_tokens"`
	CompletionTokens receipt.Count `json:"completion_tokens"`
	TotalTokens      receipt.Count `json:"total_tokens"`
}

// Choices wraps a result for Done.
func Choices(content string) []Choice {
	return []Choice{{Message: Message{Role: "assistant", Content: content}, FinishReason: "stop"}}
}

// Problem is the body of any other answer. Status is JobFailed for a job that began.
type Problem struct {
	Status  string         `json:"status,omitzero"`
	Reason  fault.Code     `json:"reason"`
	Message string         `json:"message"`
	Escrow  cardano.OutRef `json:"escrow_ref,omitzero"`
}

// The protocol's reasons. The tool that builds a Claim fails with these as its codes.
const (
	EscrowRefRequired   fault.Code = "escrow_ref_required"
	EscrowRefMalformed  fault.Code = "escrow_ref_malformed"
	PayloadRequired     fault.Code = "payload_required"
	InvalidJobID        fault.Code = "invalid_job_id"
	WrongSupplier       fault.Code = "wrong_supplier"
	WrongAgent          fault.Code = "wrong_agent"
	EscrowNotFound      fault.Code = "escrow_not_found"
	EscrowDecodeFailed  fault.Code = "escrow_decode_failed"
	JobNotFound         fault.Code = "job_not_found"
	PastDeliverBy       fault.Code = "past_deliver_by"
	Busy                fault.Code = "supplier_busy"
	EscrowNotClaimable  fault.Code = "escrow_not_claimable"
	CapabilityMismatch  fault.Code = "capability_mismatch"
	RequestSpecMismatch fault.Code = "request_spec_mismatch"
	PromptMismatch      fault.Code = "prompt_mismatch"
	WrongAdvert         fault.Code = "wrong_advert"
	Underpaid           fault.Code = "underpaid"
	BondMismatch        fault.Code = "bond_mismatch"
	AdvertUnavailable   fault.Code = "advert_unavailable"
	AdvertNotActive     fault.Code = "advert_not_active"
	AgentNotEligible    fault.Code = "agent_not_eligible"
	ChainSubmitFailed   fault.Code = "chain_submit_failed"
	ClaimTimeout        fault.Code = "claim_timeout"
)

// StatusOf gives the HTTP status with which a server refuses for a reason.
func StatusOf(reason fault.Code) int {
	switch reason {
	case EscrowRefRequired, EscrowRefMalformed, PayloadRequired, InvalidJobID:
		return http.StatusBadRequest
	case WrongSupplier, WrongAgent:
		return http.StatusForbidden
	case EscrowNotFound, EscrowDecodeFailed, JobNotFound:
		return http.StatusNotFound
	case PastDeliverBy:
		return http.StatusRequestTimeout
	case Busy, EscrowNotClaimable, CapabilityMismatch, RequestSpecMismatch, PromptMismatch, WrongAdvert, Underpaid, BondMismatch:
		return http.StatusConflict
	case ClaimTimeout:
		return http.StatusGatewayTimeout
	default:
		return http.StatusServiceUnavailable
	}
}
