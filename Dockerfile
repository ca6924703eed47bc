# The builder alone. The signer belongs on the machine that holds the key.
FROM --platform=$BUILDPLATFORM golang:1.27.3 AS build
WORKDIR /src/builder
COPY pkg/go.mod pkg/go.sum ../pkg/
COPY builder/go.mod builder/go.sum ./
RUN go mod download
COPY pkg ../pkg
COPY builder ./
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags '-s -w' -o /out/vector-builder ./cmd/vector-builder

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/vector-builder /vector-builder
USER 65532:65532
ENV HOST=0.0.0.0 PORT=3000
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s CMD ["/vector-builder", "health"]
ENTRYPOINT ["/vector-builder"]
