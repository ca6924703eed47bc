package documents_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/documents"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

func TestAStrangerCausesNoUpload(t *testing.T) {
	store := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the store was called") }))
	defer store.Close()
	bucket, document := documents.Bucket{Endpoint: store.URL}, documents.Document(`{}`)
	_, err := bucket.Upload(tool.WithCaller(t.Context(), tool.Caller{ID: "192.0.2.1"}), "proposal", document)
	assert.Equal(t, documents.CodeUploadForbidden, fault.CodeOf(err))
	assert.ErrorContains(t, err, document.Hash().String())
}
