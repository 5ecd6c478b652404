package dev.slipway.kube.api;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Excerpts;
import dev.slipway.process.Limit;
import dev.slipway.process.LimitPassed;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A call that failed. The message is fit for a status. */
public final class ApiFailure extends RuntimeException {
  private static final int NO_ANSWER = 0;
  private static final int UNPROCESSABLE = 422;
  private static final int LONGEST_MESSAGE = 1000;

  /** Matches the API server's messages for a field that cannot be changed. */
  private static final Pattern IMMUTABLE =
      Pattern.compile(
          "immutable|may not change|cannot change|may not be changed|cannot be changed|updates to .* (are|is) forbidden",
          Pattern.CASE_INSENSITIVE);

  private final int code;
  private final List<String> immutableFields;
  private final List<String> refusedFields;
  private @Nullable Limit limit;

  private ApiFailure(
      int code, String message, List<String> immutableFields, List<String> refusedFields) {
    super(Excerpts.text(message, LONGEST_MESSAGE));
    this.code = code;
    this.immutableFields = immutableFields;
    this.refusedFields = refusedFields;
  }

  /** A temporary failure, which a later attempt may not meet. */
  public static ApiFailure passing(String message) {
    return new ApiFailure(HttpURLConnection.HTTP_CONFLICT, message, List.of(), List.of());
  }

  static ApiFailure forbidden(String message) {
    return new ApiFailure(HttpURLConnection.HTTP_FORBIDDEN, message, List.of(), List.of());
  }

  public static ApiFailure noAnswer(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message =
        root instanceof TimeoutException ? "no answer in time" : ErrorMessages.describe(root);
    ApiFailure answer = new ApiFailure(NO_ANSWER, message, List.of(), List.of());
    answer.limit = root instanceof LimitPassed passed ? passed.limit() : null;
    return answer;
  }

  /** Whether the call failed because the server exceeded this limit. */
  public boolean passed(Limit which) {
    return limit == which;
  }

  static ApiFailure of(int code, JsonNode status) {
    String message = status.path("message").asText().strip().replaceAll("\\s*\\R\\s*", " ");
    return refusal(code, message.isEmpty() ? "the API server answered " + code : message, status);
  }

  /** For a call that sent a Secret: the server and its webhooks may quote what they were sent. */
  static ApiFailure withoutValues(int code, JsonNode status) {
    String fields =
        status
            .at("/details/causes")
            .valueStream()
            .filter(cause -> cause.hasNonNull("field"))
            .map(cause -> cause.path("field").asText() + ": " + cause.path("reason").asText())
            .collect(joining(", "));
    String missing =
        status.at("/details/kind").asText().equals("namespaces")
            ? "its namespace is missing"
            : fields;
    return refusal(
        code,
        ("the API server answered " + code + " " + status.path("reason").asText()).strip()
            + (missing.isEmpty() ? "" : " (" + missing + ")")
            + "; its message is withheld, since it may quote the Secret",
        status);
  }

  private static ApiFailure refusal(int code, String message, JsonNode status) {
    return new ApiFailure(
        code,
        message,
        fieldsIn(code, status, IMMUTABLE.asPredicate()),
        fieldsIn(code, status, any -> true));
  }

  /** The call's result, or empty if it fails in the tolerated way. Any other failure is thrown. */
  public static <T> Optional<T> tolerating(Predicate<ApiFailure> tolerated, Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (ApiFailure failure) {
      if (tolerated.test(failure)) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  /** As {@link #tolerating}, for a call that may itself find nothing. */
  public static <T> Optional<T> emptyIf(
      Predicate<ApiFailure> tolerated, Supplier<Optional<T>> call) {
    return tolerating(tolerated, call).flatMap(found -> found);
  }

  public String message() {
    return String.valueOf(getMessage());
  }

  public ApiFailure reworded(String message) {
    return new ApiFailure(code, message, immutableFields, refusedFields);
  }

  /** The fields that were refused because they cannot be changed. */
  public List<String> immutableFields() {
    return immutableFields;
  }

  /** All the fields that were refused, as in {@code spec.ports[0].name}. */
  public List<String> refusedFields() {
    return refusedFields;
  }

  public int code() {
    return code;
  }

  /** As when an aggregated API is listed, and the Pod that serves it does not run. */
  public boolean unavailable() {
    return code == HttpURLConnection.HTTP_UNAVAILABLE;
  }

  public boolean notFound() {
    return code == HttpURLConnection.HTTP_NOT_FOUND;
  }

  public boolean conflict() {
    return code == HttpURLConnection.HTTP_CONFLICT;
  }

  public boolean invalid() {
    return code == UNPROCESSABLE || code == HttpURLConnection.HTTP_BAD_REQUEST;
  }

  public boolean unauthorized() {
    return code == HttpURLConnection.HTTP_UNAUTHORIZED;
  }

  public boolean forbidden() {
    return code == HttpURLConnection.HTTP_FORBIDDEN;
  }

  /** Whether any other call to the cluster would fail as well. */
  public boolean concernsWholeCluster() {
    return code == NO_ANSWER || unauthorized();
  }

  /** For a catch block that handles only the refusal of one request. */
  public void rethrowIfWholeCluster() {
    if (concernsWholeCluster()) {
      throw this;
    }
  }

  /**
   * Whether the same call may succeed later. A schema mismatch cannot, though it is reported as a
   * 500.
   */
  public boolean retryable() {
    return !invalid() && !message().startsWith("failed to create typed patch object");
  }

  private static List<String> fieldsIn(int code, JsonNode status, Predicate<String> complaint) {
    return code != UNPROCESSABLE
        ? List.of()
        : status
            .at("/details/causes")
            .valueStream()
            .filter(cause -> cause.hasNonNull("field"))
            .filter(cause -> complaint.test(cause.path("message").asText()))
            .map(cause -> cause.path("field").asText())
            .distinct()
            .toList();
  }
}
