# A worker image. The slim build leaves out the Temporal server, which a cluster has of its own.
FROM golang:1.26.8-alpine AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -tags slim -trimpath -ldflags='-s -w' -o /smfarm ./cmd/smfarm

FROM alpine:3.22.1
RUN adduser -D -u 10001 smfarm && install -d -o smfarm -m 0700 /data
COPY --from=build /smfarm /usr/local/bin/smfarm
USER smfarm
ENV SMFARM_DATA_DIR=/data
ENTRYPOINT ["smfarm"]
CMD ["worker"]
