package dev.slipway.promotion.notifier;

import dev.slipway.model.Digests;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.notifier.NotifierSpec.NotifierEvent;
import org.jspecify.annotations.Nullable;

/**
 * The last trouble that a webhook was told of, for a resource that has not been Ready since. Its
 * texts are short digests, since thousands may be stored together.
 */
record Incident(
    NotifierEvent event, String uid, long generation, @Nullable String revision, String cause) {

  static Incident of(NotifierEvent event, ResourceFacts facts) {
    String revision = facts.revision();
    HeldPlan plan = facts.resource().status().held();
    String cause = facts.cause().reason();
    if (event != NotifierEvent.HELD) {
      String message = facts.cause().message();
      cause += revision == null ? message : message.replace(revision, "");
    } else if (plan != null) {
      cause = plan.digest();
    }
    return new Incident(
        event,
        digest(facts.resource().metadata().uid()),
        facts.resource().metadata().generation(),
        revision == null ? null : digest(revision),
        digest(cause));
  }

  static String digest(String text) {
    return Digests.of(text).substring(0, 8);
  }

  /** False for a later resource of the same name. */
  boolean isOf(ResourceFacts facts) {
    return uid.equals(digest(facts.resource().metadata().uid()));
  }

  /**
   * Whether someone who knows of the earlier one should hear of this. A failure is news only if an
   * edit or a commit has changed its cause: retries reword it, and commits elsewhere repeat it.
   */
  boolean isNewsAfter(@Nullable Incident told) {
    if (told == null || told.event != event) {
      return true;
    }
    boolean edited =
        generation != told.generation || (revision != null && !revision.equals(told.revision));
    return !cause.equals(told.cause)
        && (event == NotifierEvent.HELD || (event == NotifierEvent.FAILED && edited));
  }
}
