package dev.slipway.system;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Takes spans over OTLP/HTTP. */
final class Collector implements AutoCloseable {
  private final HttpServer server;
  private final List<Span> spans = new CopyOnWriteArrayList<>();

  Collector() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/v1/traces",
        exchange -> {
          ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
              .getResourceSpansList()
              .stream()
              .flatMap(process -> process.getScopeSpansList().stream())
              .forEach(scope -> spans.addAll(scope.getSpansList()));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** For each trace, the services that have a span in it. */
  Collection<Set<String>> servicesOfEachTrace() {
    Map<ByteString, Set<String>> services = new ConcurrentHashMap<>();
    for (Span span : spans) {
      span.getAttributesList().stream()
          .filter(attribute -> attribute.getKey().equals("slipway.service"))
          .forEach(
              attribute ->
                  services
                      .computeIfAbsent(span.getTraceId(), id -> ConcurrentHashMap.newKeySet())
                      .add(attribute.getValue().getStringValue()));
    }
    return services.values();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
