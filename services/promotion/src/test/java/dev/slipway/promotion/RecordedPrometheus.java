package dev.slipway.promotion;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.common.prometheus.HttpPrometheusClient;
import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.process.ReadLimits;
import dev.slipway.testkit.throwaway.ThrowawayPrometheus;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/** A real Prometheus, which scrapes samples with times of their own. */
public final class RecordedPrometheus implements AutoCloseable {
  public final Instant zero =
      Instant.now().truncatedTo(ChronoUnit.SECONDS).minus(Duration.ofMinutes(15));
  public final ThrowawayPrometheus server;
  public final PrometheusClient queries;

  private final HttpServer exporter;
  private volatile byte[] body = new byte[0];
  private int batches;

  public RecordedPrometheus() throws IOException {
    exporter = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    exporter.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] now = body;
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, now.length);
            exchange.getResponseBody().write(now);
          }
        });
    exporter.start();
    server =
        ThrowawayPrometheus.start(
            "scrape_configs: [{job_name: j, scrape_interval: 1s, static_configs: [{targets: ['127.0.0.1:%d']}]}]"
                .formatted(exporter.getAddress().getPort()));
    queries =
        new HttpPrometheusClient(
            HttpClient.newHttpClient(),
            server.url().toString(),
            Map.of(),
            Duration.ofMinutes(1),
            ReadLimits.of(Map.of()),
            "");
  }

  /** Each line is a series, then second=value from {@link #zero}. Returns once they are stored. */
  public void record(String samples) {
    String marker = "batch_" + ++batches;
    StringBuilder text = new StringBuilder();
    for (String line : (samples + marker + " 0=1").lines().toList()) {
      List<String> words = List.of(line.split(" ", -1));
      for (String sample : words.subList(1, words.size())) {
        String[] parts = sample.split("=", -1);
        long millis = zero.plusSeconds(Long.parseLong(parts[0])).toEpochMilli();
        text.append(words.get(0) + " " + parts[1] + " " + millis + "\n");
      }
    }
    body = text.toString().getBytes(UTF_8);
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> queries.instant(marker, zero).join().single() instanceof QueryResult.Data);
  }

  @Override
  public void close() {
    server.close();
    exporter.stop(0);
  }
}
