package dev.slipway.cli.importer;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What could not be carried over of one object, and whether its spec is still safe to apply. */
public final class Remarks {
  private final ImportFindings findings;
  private final DeclaredObject subject;
  private final @Nullable Remarks whole;
  private final Set<String> holds = new LinkedHashSet<>();
  private boolean clean = true;

  Remarks(ImportFindings findings, DeclaredObject subject, @Nullable Remarks whole) {
    this.findings = findings;
    this.subject = subject;
    this.whole = whole;
  }

  /** For a part. What is left of it counts against the whole, and the whole's holds hold it too. */
  public Remarks part(DeclaredObject part) {
    return new Remarks(findings, part, this);
  }

  public DeclaredObject subject() {
    return subject;
  }

  public void note(String text) {
    findings.note(text);
  }

  /** Something is lost, but applying the spec changes nothing that runs. */
  public void leftOver(String text) {
    findings.leftOver(subject, text);
    for (Remarks each = this; each != null; each = each.whole) {
      each.clean = false;
    }
  }

  /** Applying the spec could change what runs, so it is written as a comment. */
  public void hold(String text) {
    holds.add(text);
    leftOver(text + " The spec is commented out.");
  }

  public void refuse(NotConvertible fault) {
    leftOver(fault.reason() + " No spec is written.");
  }

  /** Holds the spec for each field that nothing has read, since its effect is not known. */
  public void holdUnread(TrackedFields fields, DeclaredObject of) {
    String owner =
        of.title().equals(subject.title()) ? "" : " of " + of.title() + " in " + of.file();
    for (String field : fields.unread()) {
      hold(field + owner + " has no counterpart. Check that you can do without it.");
    }
  }

  public List<String> holds() {
    return Stream.concat(whole == null ? Stream.empty() : whole.holds().stream(), holds.stream())
        .toList();
  }

  boolean isClean() {
    return clean;
  }
}
