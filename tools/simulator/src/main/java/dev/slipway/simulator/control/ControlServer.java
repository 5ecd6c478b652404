package dev.slipway.simulator.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.simulator.cluster.ClusterSupervisors;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.rack.Delays;
import dev.slipway.simulator.rack.HostFault;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.simulator.support.PlainJson;
import dev.slipway.simulator.traffic.GaugeSetting;
import dev.slipway.simulator.traffic.TrafficGenerator;
import dev.slipway.simulator.traffic.TrafficRule;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves the routes that docs/reference/simulator.md lists, on loopback. */
public final class ControlServer implements AutoCloseable {
  private static final Pattern HOST_ACTION =
      Pattern.compile("POST /hosts/([^/]+)/(?:mend|break(?:/([^/]+))?)");
  private static final Pattern DISK = Pattern.compile("PUT /hosts/([^/]+)/disks/([^/]+)");
  private static final Pattern HOST_DELAYS = Pattern.compile("PUT /hosts/([^/]+)/delays");
  private static final String METRICS = "GET /metrics/";
  private static final int MOST_BODY_BYTES = 64 * 1024;

  private record Reply(int status, String type, String body) {
    static Reply json(Object value) {
      return new Reply(200, "application/json", PlainJson.write(value));
    }

    static Reply metrics(String text) {
      return new Reply(200, "text/plain; version=0.0.4", text);
    }

    static Reply error(int status, String message) {
      return new Reply(status, "application/json", PlainJson.write(Map.of("error", message)));
    }
  }

  private record HostSummary(
      String name,
      String address,
      List<String> answersAt,
      boolean poweredOn,
      String running,
      @Nullable String hostname,
      @Nullable String cluster,
      Set<HostFault> faults,
      Delays delays,
      Map<String, String> data) {}

  private record TargetGroup(List<String> targets, Map<String, String> labels) {}

  private final Rack rack;
  private final ClusterSupervisors clusters;
  private final TrafficGenerator traffic;
  private final BooleanSupplier ready;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(2);

  public ControlServer(
      int port,
      Rack rack,
      ClusterSupervisors clusters,
      TrafficGenerator traffic,
      BooleanSupplier ready) {
    this.rack = rack;
    this.clusters = clusters;
    this.traffic = traffic;
    this.ready = ready;
    try {
      this.server =
          HttpServer.create(
              new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot listen on 127.0.0.1:" + port + ": " + e.getMessage(), e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply =
          route(
              exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath(),
              exchange.getRequestBody());
      byte[] body = reply.body().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", reply.type());
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Reply route(String request, InputStream body) throws IOException {
    Matcher action = HOST_ACTION.matcher(request);
    if (action.matches()) {
      return actOn(
          action.group(1),
          request.equals("POST /hosts/" + action.group(1) + "/mend"),
          Objects.toString(action.group(2), HostFault.POWER.word()));
    }
    Matcher disk = DISK.matcher(request);
    if (disk.matches()) {
      return write(disk.group(1), "/dev/" + disk.group(2), body.readNBytes(MOST_BODY_BYTES));
    }
    Matcher delayed = HOST_DELAYS.matcher(request);
    if (delayed.matches()) {
      String host = delayed.group(1);
      return rack.view().hosts().containsKey(host)
          ? set(body, Delays.class, delays -> rack.delay(host, delays))
          : Reply.error(404, "There is no host " + host);
    }
    if (request.startsWith(METRICS)) {
      String cluster = request.substring(METRICS.length());
      return clusters
          .sources(cluster)
          .map(sources -> Reply.metrics(traffic.metrics(cluster, sources)))
          .orElseGet(() -> Reply.error(404, "No such cluster is being served"));
    }
    return switch (request) {
      case "GET /ready" ->
          ready.getAsBoolean()
              ? Reply.json(Map.of("ready", true))
              : Reply.error(503, "The hosts are still being set up");
      case "GET /record" -> Reply.json(rack.view().events());
      case "GET /hosts" ->
          Reply.json(rack.view().hosts().values().stream().map(ControlServer::summary).toList());
      case "GET /targets" -> Reply.json(targets());
      case "PUT /delays" -> set(body, Delays.class, rack::delay);
      case "PUT /traffic" -> set(body, TrafficRule.class, traffic::set);
      case "PUT /gauges" -> set(body, GaugeSetting.class, traffic::set);
      case "GET /gauges" -> Reply.metrics(traffic.gauges());
      default -> Reply.error(404, "There is no route " + request);
    };
  }

  private Reply actOn(String host, boolean mend, String faultWord) {
    if (!rack.view().hosts().containsKey(host)) {
      return Reply.error(404, "There is no host " + host);
    }
    Optional<HostFault> fault =
        Stream.of(HostFault.values()).filter(each -> each.word().equals(faultWord)).findFirst();
    if (fault.isEmpty()) {
      return Reply.error(
          400,
          "There is no fault "
              + faultWord
              + "; use one of "
              + Stream.of(HostFault.values()).map(HostFault::word).toList());
    }
    if (mend) {
      rack.mendHost(host);
    } else {
      rack.breakHost(host, fault.get());
    }
    return Reply.json(summary(rack.view().host(host)));
  }

  private Reply write(String host, String disk, byte[] text) {
    RackView.Host found = rack.view().hosts().get(host);
    if (found == null
        || found.hardware().disks().stream().noneMatch(each -> each.name().equals(disk))) {
      return Reply.error(404, "There is no host " + host + " with a disk " + disk);
    }
    rack.write(host, disk, new String(text, UTF_8));
    return Reply.json(summary(rack.view().host(host)));
  }

  private static <T> Reply set(InputStream body, Class<T> type, Consumer<T> setter)
      throws IOException {
    try {
      T setting = PlainJson.MAPPER.readValue(body.readNBytes(MOST_BODY_BYTES), type);
      if (setting != null) {
        setter.accept(setting);
        return Reply.json(setting);
      }
    } catch (UnrecognizedPropertyException e) {
      return Reply.error(
          400, "There is no field " + e.getPropertyName() + "; use " + e.getKnownPropertyIds());
    } catch (JsonProcessingException e) {
      if (e.getCause() instanceof IllegalArgumentException broken) {
        return Reply.error(400, String.valueOf(broken.getMessage()));
      }
      if (e instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
        return Reply.error(400, mapping.getPath().get(0).getFieldName() + " has the wrong type");
      }
    }
    return Reply.error(400, "The body must be one JSON object");
  }

  /**
   * One target for each cluster, so that a new Pod is in the next scrape and need not be discovered
   * first.
   */
  private List<TargetGroup> targets() {
    List<String> self = List.of("127.0.0.1:" + server.getAddress().getPort());
    return clusters.served().entrySet().stream()
        .map(
            each ->
                Map.of("__metrics_path__", "/metrics/" + each.getKey(), "cluster", each.getValue()))
        .map(labels -> new TargetGroup(self, labels))
        .toList();
  }

  private static HostSummary summary(RackView.Host host) {
    Optional<ParsedConfig> config = host.talos().flatMap(RackView.Talos::config);
    String running =
        host.talos().isEmpty()
            ? "nothing"
            : config
                .map(found -> found.controlPlane() ? "controlplane" : "worker")
                .orElse("maintenance");
    return new HostSummary(
        host.hardware().name(),
        host.hardware().address(),
        host.talos().map(RackView.Talos::addresses).orElse(List.of()),
        host.poweredOn(),
        running,
        host.talos().flatMap(RackView.Talos::hostname).orElse(null),
        config.map(ParsedConfig::clusterName).orElse(null),
        host.faults(),
        host.delays(),
        host.data());
  }
}
