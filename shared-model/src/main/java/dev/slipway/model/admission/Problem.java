package dev.slipway.model.admission;

import java.util.List;

/**
 * A refusal, as an RFC 9457 problem. It is the body of a REST error and the data of {@code
 * spec.rejected.v1}.
 */
public record Problem(
    String type, String title, int status, String detail, List<Violation> errors) {
  public static final String CONTENT_TYPE = "application/problem+json";
  private static final int ERRORS_LISTED = 200;

  public static Problem of(int status, String title, String detail) {
    return new Problem("about:blank", title, status, detail, List.of());
  }

  public static Problem invalid(List<Violation> errors) {
    return listing(422, "Unprocessable Content", errors);
  }

  public static Problem listing(int status, String title, List<Violation> errors) {
    String more = errors.size() > 1 ? " (and " + (errors.size() - 1) + " more)" : "";
    return new Problem(
        "about:blank",
        title,
        status,
        errors.get(0).describe() + more,
        errors.stream().limit(ERRORS_LISTED).toList());
  }
}
