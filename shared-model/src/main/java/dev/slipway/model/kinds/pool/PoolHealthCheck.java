package dev.slipway.model.kinds.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a pool's members are probed. It has exactly one of the six types.
 *
 * @param description a note for people
 * @param checkIntervalSec the time between two probes
 * @param timeoutSec how long a probe may take; at most the interval
 * @param healthyThreshold the passes in a row that make a member healthy
 * @param unhealthyThreshold the failures in a row that make it unhealthy
 * @param enableLogging whether changes of health are logged
 */
public record PoolHealthCheck(
    @Nullable String description,
    @Default("5") int checkIntervalSec,
    @Nullable Integer timeoutSec,
    @Default("2") int healthyThreshold,
    @Default("2") int unhealthyThreshold,
    @Default("false") boolean enableLogging,
    @Nullable Grpc grpc,
    @Nullable Http http,
    @Nullable Http http2,
    @Nullable Http https,
    @Nullable Tcp tcp,
    @Nullable Tcp ssl) {
  /** How much of an answer is looked at. */
  public static final int LONGEST_TEXT = 1024;

  private static final String SERVING_PORT = "http";
  private static final int USUAL_TIMEOUT_SEC = 5;
  private static final Pattern HOST = Pattern.compile("[\\w.:\\[\\]-]{1,260}");
  private static final Pattern PATH = Pattern.compile("/[\\p{Graph}&&[^#]]{0,1023}");

  /** The six types. */
  public enum Type {
    GRPC,
    HTTP,
    HTTP2,
    HTTPS,
    TCP,
    SSL;

    public boolean tls() {
      return this == HTTP2 || this == HTTPS || this == SSL;
    }

    public String field() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Where the port comes from. The serving port is the named port {@code http}. */
  public enum PortSpecification {
    USE_FIXED_PORT,
    USE_NAMED_PORT,
    USE_SERVING_PORT
  }

  /** What is sent ahead of all else. */
  public enum ProxyHeader {
    NONE,
    PROXY_V1
  }

  /** What every type has. */
  public sealed interface Options {
    @Nullable Integer port();

    @Nullable String portName();

    @Nullable PortSpecification portSpecification();

    default ProxyHeader proxyHeader() {
      return ProxyHeader.NONE;
    }
  }

  /**
   * A call of {@code grpc.health.v1.Health/Check}. No service name means the whole server.
   *
   * @param port the port's number
   * @param portName one of the pool's {@code namedPorts}
   * @param serviceName the service to ask about
   */
  public record Grpc(
      @Nullable Integer port,
      @Nullable String portName,
      @Nullable PortSpecification portSpecification,
      @Nullable String serviceName)
      implements Options {}

  /**
   * A GET that must get status 200, and {@code response} early in the body.
   *
   * @param host the Host header; left out, the member's address
   * @param port the port's number
   * @param portName one of the pool's {@code namedPorts}
   * @param requestPath the path to get
   * @param response text that must be within the body's first 1,024 bytes
   */
  public record Http(
      @Nullable String host,
      @Nullable Integer port,
      @Nullable String portName,
      @Nullable PortSpecification portSpecification,
      @Default("\"NONE\"") ProxyHeader proxyHeader,
      @Default("\"/\"") String requestPath,
      @Nullable String response)
      implements Options {}

  /**
   * A connection, on which {@code request} is sent and the answer must begin with {@code response}.
   *
   * @param port the port's number
   * @param portName one of the pool's {@code namedPorts}
   * @param request ASCII text to send
   * @param response ASCII text to expect
   */
  public record Tcp(
      @Nullable Integer port,
      @Nullable String portName,
      @Nullable PortSpecification portSpecification,
      @Default("\"NONE\"") ProxyHeader proxyHeader,
      @Nullable String request,
      @Nullable String response)
      implements Options {}

  public Type type() {
    return types().get(0);
  }

  public Options options() {
    return requireNonNull(optionsOf(type()));
  }

  public Duration timeout() {
    return Duration.ofSeconds(
        requireNonNullElse(timeoutSec, Math.min(USUAL_TIMEOUT_SEC, checkIntervalSec)));
  }

  /** The name of the port, if it is not given as a number. */
  public Optional<String> portName() {
    Options options = options();
    if (options.portSpecification() == PortSpecification.USE_SERVING_PORT) {
      return Optional.of(SERVING_PORT);
    }
    return options.port() != null ? Optional.empty() : Optional.ofNullable(options.portName());
  }

  /** Empty if it is a named port that these lack. */
  public Optional<Integer> port(Map<String, Integer> namedPorts) {
    return portName().isPresent()
        ? portName().map(namedPorts::get)
        : Optional.of(requireNonNullElse(options().port(), type().tls() ? 443 : 80));
  }

  void check(Map<String, Integer> namedPorts, Field check) {
    Formats.description(description, check.at("description"));
    check.at("checkIntervalSec").within(checkIntervalSec, 1, 300);
    check
        .at("timeoutSec")
        .require(
            timeoutSec == null || (timeoutSec >= 1 && timeoutSec <= checkIntervalSec),
            "must be from 1 to checkIntervalSec");
    check.at("healthyThreshold").within(healthyThreshold, 1, 10);
    check.at("unhealthyThreshold").within(unhealthyThreshold, 1, 10);
    if (types().size() != 1) {
      check.reject("needs exactly one of grpc, http, http2, https, tcp and ssl");
      return;
    }
    Field field = check.at(type().field());
    checkPort(namedPorts, field);
    if (options() instanceof Http web) {
      field
          .at("host")
          .require(
              web.host() == null || HOST.matcher(web.host()).matches(),
              "must be a host name or address, with or without a port");
      field
          .at("requestPath")
          .require(
              PATH.matcher(web.requestPath()).matches(),
              "must start with / and be at most 1024 visible ASCII characters, with no #");
      ascii(web.response(), field.at("response"));
    } else if (options() instanceof Tcp stream) {
      ascii(stream.request(), field.at("request"));
      ascii(stream.response(), field.at("response"));
    } else if (options() instanceof Grpc call) {
      ascii(call.serviceName(), field.at("serviceName"));
    }
  }

  private void checkPort(Map<String, Integer> namedPorts, Field field) {
    Options options = options();
    boolean numbered = options.port() != null;
    boolean named = options.portName() != null;
    field.at("port").within(options.port(), 1, 65535);
    Field how = field.at("portSpecification");
    PortSpecification given = options.portSpecification();
    how.require(
        given != PortSpecification.USE_FIXED_PORT || !named, "USE_FIXED_PORT takes no portName");
    how.require(
        given != PortSpecification.USE_NAMED_PORT || (named && !numbered),
        "USE_NAMED_PORT needs a portName and no port");
    how.require(
        given != PortSpecification.USE_SERVING_PORT || (!named && !numbered),
        "USE_SERVING_PORT takes neither port nor portName");
    field
        .at("port")
        .require(
            type() != Type.GRPC || numbered || portName().isPresent(),
            "is required, since gRPC has no usual port");
    if (port(namedPorts).isEmpty()) {
      if (given == PortSpecification.USE_SERVING_PORT) {
        how.reject("USE_SERVING_PORT needs a port named " + SERVING_PORT + " in namedPorts");
      } else {
        field.at("portName").reject("is not in namedPorts");
      }
    }
  }

  private List<Type> types() {
    return Stream.of(Type.values()).filter(type -> optionsOf(type) != null).toList();
  }

  private @Nullable Options optionsOf(Type type) {
    return switch (type) {
      case GRPC -> grpc;
      case HTTP -> http;
      case HTTP2 -> http2;
      case HTTPS -> https;
      case TCP -> tcp;
      case SSL -> ssl;
    };
  }

  private static void ascii(@Nullable String text, Field field) {
    field.require(
        text == null || (text.length() <= LONGEST_TEXT && text.chars().allMatch(c -> c < 128)),
        "must be at most " + LONGEST_TEXT + " ASCII characters");
  }
}
