package dev.slipway.gateway.request;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.yaml.UnreadableText;
import java.util.List;

/** Refuses a request with an HTTP problem. Nothing of the request has been stored. */
public final class Refusal extends RuntimeException {
  private final transient Problem problem;

  public Refusal(Problem problem) {
    super(problem.detail(), null, false, false);
    this.problem = problem;
  }

  public static Refusal badRequest(String detail) {
    return new Refusal(Problem.of(400, "Bad Request", detail));
  }

  public static Refusal unreadable(UnreadableText fault) {
    return new Refusal(Problem.listing(400, "Bad Request", List.of(Violation.of(fault))));
  }

  public static Refusal unauthorized(String detail) {
    return new Refusal(Problem.of(401, "Unauthorized", detail));
  }

  public static Refusal forbidden(String detail) {
    return new Refusal(Problem.of(403, "Forbidden", detail));
  }

  public static Refusal notFound(String detail) {
    return new Refusal(Problem.of(404, "Not Found", detail));
  }

  public static Refusal notFound(ResourceKey key) {
    return notFound(
        "there is no %s named %s in the namespace %s"
            .formatted(key.kind(), key.name(), key.namespace()));
  }

  public static Refusal conflict(String detail) {
    return new Refusal(Problem.of(409, "Conflict", detail));
  }

  public static Refusal conflict(List<Violation> violations) {
    return new Refusal(Problem.listing(409, "Conflict", violations));
  }

  public static Refusal unavailable(String detail) {
    return new Refusal(Problem.of(503, "Service Unavailable", detail));
  }

  public static void ifAny(List<Violation> violations) {
    if (!violations.isEmpty()) {
      throw new Refusal(Problem.invalid(violations));
    }
  }

  public Problem problem() {
    return problem;
  }
}
