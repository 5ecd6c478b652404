package dev.slipway.cli.gateway;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Problem;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;

/** Turns a failed call into a message, and decides whether it is worth a retry. */
record GatewayErrors(GatewayEndpoint endpoint) {
  private static final int HTTP_TOO_MANY_REQUESTS = 429;

  CommandFailure unreachable(IOException cause) {
    String advice =
        cause instanceof SSLException
            ? "check the scheme of %s, and that Java trusts the server's certificate"
                .formatted(urlSource())
            : (endpoint.fromLogin() ? "check " : "start it with `slipway up`, or check ")
                + urlSource();
    return new GatewayUnavailable(
        "cannot reach Slipway at %s (%s); %s".formatted(endpoint, why(cause), advice));
  }

  CommandFailure brokenOff(String method, IOException cause) {
    String advice =
        method.equals("GET")
            ? "try again"
            : "the request may have been accepted, so check with `slipway get` or send it again";
    return new GatewayUnavailable(
        "lost the connection to Slipway at %s (%s); %s".formatted(endpoint, why(cause), advice));
  }

  CommandFailure answered(int status, byte[] body) {
    Optional<Problem> problem = problem(body);
    if (status == HTTP_UNAUTHORIZED) {
      String advice =
          endpoint.fromLogin()
              ? "run `slipway login " + endpoint + "`"
              : "set SLIPWAY_TOKEN to a valid one, such as `slipway env` prints";
      return new RequestRefused(
          "Slipway at %s does not accept the token%s; %s"
              .formatted(
                  endpoint, problem.map(known -> " (" + known.detail() + ")").orElse(""), advice),
          List.of());
    }
    if (status >= HTTP_INTERNAL_ERROR || status == HTTP_TOO_MANY_REQUESTS) {
      String detail = problem.map(known -> ": " + known.detail()).orElse("");
      return new GatewayUnavailable(
          "Slipway at %s cannot serve the request (HTTP %d%s); try again, or see the gateway's log"
              .formatted(endpoint, status, detail));
    }
    return problem
        .<CommandFailure>map(known -> new RequestRefused(known.detail(), known.errors()))
        .orElseGet(() -> notAGateway("HTTP " + status));
  }

  CommandFailure notAGateway(String answer) {
    return new RequestRefused(
        "%s does not answer as a Slipway gateway does (%s); check %s"
            .formatted(endpoint, answer, urlSource()),
        List.of());
  }

  private String urlSource() {
    return endpoint.fromLogin() ? "the URL given to `slipway login`" : "SLIPWAY_URL";
  }

  private static Optional<Problem> problem(byte[] body) {
    try {
      return Optional.ofNullable(Json.read(body, Problem.class))
          .filter(problem -> problem.detail() != null);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static String why(IOException cause) {
    return cause instanceof UnknownHostException
        ? "unknown host"
        : requireNonNullElse(cause.getMessage(), "no answer");
  }
}
