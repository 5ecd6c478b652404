package dev.slipway.gateway.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.store.StoreUnavailable;
import dev.slipway.gateway.console.BrowserRequests;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Problem;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.net.HttpURLConnection;
import java.util.List;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;

/** Writes results in the model's JSON, and every failure as an RFC 9457 problem. */
class JsonResponses {
  private static final Logger LOG = Logger.getLogger(JsonResponses.class);

  /** What a route returns is sent as JSON, whatever the Accept header says. */
  @ServerResponseFilter
  void writeJson(ContainerResponseContext response) {
    Object body = response.getEntity();
    if (body instanceof Record || body instanceof List || body instanceof JsonNode) {
      response.setEntity(
          Json.bytes(body), response.getEntityAnnotations(), MediaType.APPLICATION_JSON_TYPE);
    }
  }

  @ServerExceptionMapper
  Response failure(RuntimeException failure, RoutingContext request) {
    Problem problem = problemOf(failure);
    if (BrowserRequests.isForConsole(request)) {
      return BrowserRequests.refusal(request, problem);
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
