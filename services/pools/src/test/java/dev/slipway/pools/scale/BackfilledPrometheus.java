package dev.slipway.pools.scale;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.SupervisedServer;
import dev.slipway.servers.prometheus.PrometheusServer;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Pattern;
import org.xerial.snappy.Snappy;

/** A real Prometheus that starts with past samples, so that no test waits for a scrape. */
final class BackfilledPrometheus implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");
  private static final int SCRAPE_SEC = 15;
  private static final int REACH_SEC = 600;

  private final Map<String, NavigableMap<Long, Double>> series = new TreeMap<>();
  private SupervisedServer process;

  void gauge(String name, Instant around, double value) {
    add(name, around, second -> value);
  }

  void counter(String name, Instant around, double perSecond) {
    add(name, around, second -> 1000 + second * perSecond);
  }

  /** Two processors, as node_exporter tells of them. */
  void cpu(String labels, Instant around, double busy) {
    for (int cpu = 0; cpu < 2; cpu++) {
      String name = "node_cpu_seconds_total{%s,cpu=\"%s\",mode=".formatted(labels, cpu);
      counter(name + "\"idle\"}", around, 1 - busy);
      counter(name + "\"user\"}", around, busy * 0.75);
      counter(name + "\"system\"}", around, busy * 0.25);
    }
  }

  /** Gives its URL. */
  String serve(Path folder) throws IOException, InterruptedException {
    PrometheusServer server =
        new PrometheusServer(Toolchain.standard(), folder, FreePorts.next(), "", Optional.empty());
    process = SupervisedServer.start(new ProcessFolder(folder), new Writable(server));
    process.awaitReady(PATIENCE);
    HttpRequest write =
        HttpRequest.newBuilder(server.url().resolve("/api/v1/write"))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Content-Type", "application/x-protobuf")
            .header("Content-Encoding", "snappy")
            .POST(BodyPublishers.ofByteArray(Snappy.compress(writeRequest())))
            .build();
    HttpResponse<String> reply = HttpClient.newHttpClient().send(write, BodyHandlers.ofString());
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(204);
    return server.url().toString();
  }

  @Override
  public void close() {
    if (process != null) {
      process.close();
    }
  }

  private void add(String name, Instant around, IntToDoubleFunction value) {
    for (int second = -REACH_SEC; second <= REACH_SEC; second += SCRAPE_SEC) {
      series
          .computeIfAbsent(name, unused -> new TreeMap<>())
          .put(around.getEpochSecond() + second, value.applyAsDouble(second + REACH_SEC));
    }
  }

  /** The oldest sample comes first, since Prometheus takes none that is much older than that. */
  private byte[] writeRequest() {
    Field.Builder all = Field.newBuilder();
    series.entrySet().stream()
        .sorted(Comparator.comparing(one -> one.getValue().firstKey()))
        .forEach(one -> all.addLengthDelimited(timeSeries(one.getKey(), one.getValue())));
    return UnknownFieldSet.newBuilder().addField(1, all.build()).build().toByteArray();
  }

  private static ByteString timeSeries(String name, Map<Long, Double> values) {
    Map<String, String> named = new TreeMap<>(Map.of("__name__", name.replaceFirst("\\{.*", "")));
    LABEL.matcher(name).results().forEach(label -> named.put(label.group(1), label.group(2)));
    Field.Builder labels = Field.newBuilder();
    named.forEach((label, value) -> labels.addLengthDelimited(pair(text(label), text(value))));
    Field.Builder samples = Field.newBuilder();
    values.forEach(
        (second, value) ->
            samples.addLengthDelimited(
                pair(
                    Field.newBuilder().addFixed64(Double.doubleToLongBits(value)),
                    Field.newBuilder().addVarint(second * 1000))));
    return pair(labels, samples);
  }

  private static Field.Builder text(String text) {
    return Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(text));
  }

  /** A series, a label and a sample are each a message of two fields. */
  private static ByteString pair(Field.Builder first, Field.Builder second) {
    return UnknownFieldSet.newBuilder()
        .addField(1, first.build())
        .addField(2, second.build())
        .build()
        .toByteString();
  }

  /** Takes remote writes. */
  private record Writable(PrometheusServer server) implements Server {
    @Override
    public String name() {
      return server.name();
    }

    @Override
    public Launch launch() {
      List<String> command = new ArrayList<>(server.launch().command());
      command.add("--web.enable-remote-write-receiver");
      return Launch.of(command, server.folder());
    }

    @Override
    public void prepare(ProcessFolder processes) {
      server.prepare(processes);
    }

    @Override
    public boolean answers() {
      return server.answers();
    }
  }
}
