package dev.slipway.model.apply;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What became of one item of a plan. */
public sealed interface Outcome {
  String kind();

  @Nullable String group();

  String name();

  default ApplyRef ref() {
    return new ApplyRef(kind(), group(), name());
  }

  /** The target was called, and the item converged. */
  record Applied(
      String kind, @Nullable String group, String name, Change action, @Nullable String physicalId)
      implements Outcome {
    public static Applied of(ApplyRef ref, Change action, @Nullable String physicalId) {
      return new Applied(ref.kind(), ref.group(), ref.name(), action, physicalId);
    }
  }

  /** Owned and no longer declared. {@code deleted} is false if it was gone already. */
  record Pruned(String kind, @Nullable String group, String name, boolean deleted)
      implements Outcome {
    public static Pruned of(ApplyRef ref, boolean deleted) {
      return new Pruned(ref.kind(), ref.group(), ref.name(), deleted);
    }
  }

  /** No call was made for it. */
  record NotAttempted(
      String kind, @Nullable String group, String name, Reason reason, @Nullable String detail)
      implements Outcome {
    public static NotAttempted of(ApplyRef ref, Reason reason, @Nullable String detail) {
      return new NotAttempted(
          ref.kind(),
          ref.group(),
          ref.name(),
          reason,
          detail == null || detail.isEmpty() ? null : detail);
    }
  }

  /**
   * A call was made, and it failed.
   *
   * @param diagnostics lines for people, the likely cause first; most failures have none
   */
  record Failed(
      String kind,
      @Nullable String group,
      String name,
      String error,
      boolean retryable,
      List<String> diagnostics)
      implements Outcome {
    public Failed(
        String kind, @Nullable String group, String name, String error, boolean retryable) {
      this(kind, group, name, error, retryable, List.of());
    }

    public Failed withDiagnostics(List<String> lines) {
      return new Failed(kind, group, name, error, retryable, lines);
    }

    public static Failed of(ApplyRef ref, String error, boolean retryable) {
      return new Failed(ref.kind(), ref.group(), ref.name(), error, retryable);
    }
  }

  /** What an apply did to an item that it reached. */
  enum Change {
    CREATED,
    UPDATED,
    UNCHANGED;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Why an item was not attempted. The set is closed, so readers may switch over it. */
  enum Reason {
    /** The target has no such kind. */
    UNSUPPORTED_KIND,
    /** There are no credentials that the target accepts. */
    NO_CREDENTIALS,
    /** There is no target to call. */
    NO_BINDING,
    /** Something that must come first did not succeed. */
    DEPENDENCY_FAILED,
    /** Held back on purpose. */
    FILTERED,
    /** Owned and no longer declared, but it cannot be listed or deleted. */
    NOT_PRUNABLE;

    public static Optional<Reason> named(String name) {
      return Arrays.stream(values()).filter(reason -> reason.wireName().equals(name)).findFirst();
    }

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
