package dev.slipway.gateway.rest;

import dev.slipway.common.store.StoreUnavailable;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.console.Browser;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Problem;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.net.HttpURLConnection;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Answers in the model's JSON, and every failure as an RFC 9457 problem. */
class Answers {
  private static final Logger LOG = Logger.getLogger(Answers.class);

  static Response json(Object body) {
    return Response.ok(Json.bytes(body), MediaType.APPLICATION_JSON).build();
  }

  @ServerExceptionMapper
  Response failure(RuntimeException failure, RoutingContext request) {
    Problem problem = problemOf(failure);
    if (Browser.visits(request)) {
      return Browser.refusal(request, problem);
    }
    return Response.status(problem.status())
        .type(Problem.CONTENT_TYPE)
        .entity(Json.bytes(problem))
        .build();
  }

  @ServerExceptionMapper
  Response unmatched(WebApplicationException failure, RoutingContext request) {
    return failure(failure, request);
  }

  static void send(HttpServerResponse response, Problem problem) {
    var unused =
        response
            .setStatusCode(problem.status())
            .putHeader("Content-Type", Problem.CONTENT_TYPE)
            .end(Buffer.buffer(Json.bytes(problem)));
  }

  static Problem problemOf(Throwable failure) {
    if (failure instanceof Refusal refusal) {
      return refusal.problem();
    }
    if (failure instanceof WebApplicationException web) {
      Response.StatusType status = web.getResponse().getStatusInfo();
      return Problem.of(
          status.getStatusCode(),
          status.getReasonPhrase(),
          "no route takes this request; /q/openapi lists the routes");
    }
    if (failure instanceof StoreUnavailable) {
      LOG.warn(ErrorMessages.describe(failure));
      return Refusal.unavailable(
              "the database failed, and the request may or may not be stored; it is safe to send it again")
          .problem();
    }
    if (failure instanceof KubernetesClientException kubernetes) {
      if (kubernetes.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
        return Problem.of(
            403,
            "Forbidden",
            "the management cluster forbids the gateway to use Secrets there; is the namespace among the chart's namespaces?");
      }
      String answer =
          kubernetes.getCode() > 0 ? "answered " + kubernetes.getCode() : "did not answer";
      return Refusal.unavailable(
              "the management cluster " + answer + "; it is safe to send the request again")
          .problem();
    }
    LOG.error("A request failed", failure);
    return Problem.of(500, "Internal Server Error", "the gateway failed; its log says more");
  }
}
