package dev.slipway.model.preview;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.model.apply.ApplyRef;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An owner's answer about one resource: the data of {@code answer.v1}.
 *
 * @param fault why it cannot be told what would change; the changes then say nothing
 * @param objects the answer to a question about objects
 */
public record Preview(
    String subject, List<Change> changes, @Nullable String fault, @Nullable ObjectReport objects) {

  public Preview(String subject, List<Change> changes, @Nullable String fault) {
    this(subject, changes, fault, null);
  }

  /**
   * What would happen to one item.
   *
   * @param diff a unified diff, with no secret value in it
   */
  public record Change(
      ApplyRef ref, Impact impact, @Nullable String detail, @Nullable String diff) {}

  /** How an item would be affected. */
  public enum Impact {
    CREATE,
    UPDATE,
    /** A node restarts. */
    REBOOT,
    /** A new version is installed. For Talos that includes a reboot. */
    UPGRADE,
    /** It is deleted and made anew. */
    REPLACE,
    DELETE,
    /** A host's disks are erased. */
    WIPE,
    /** It would wait for approval, or for something that the detail names. */
    HELD,
    /** The change would be refused. */
    FAIL,
    /** Nothing would change. The detail tells of an adoption, or what trying a policy has shown. */
    NOTE;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
