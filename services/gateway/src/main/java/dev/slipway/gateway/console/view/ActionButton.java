package dev.slipway.gateway.console.view;

import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An action that a page offers.
 *
 * @param question what the person must confirm first
 */
public record ActionButton(String label, String id, String href, @Nullable String question) {
  private static final Set<String> SYNCED =
      Stream.of(
              Kinds.CLUSTER,
              Kinds.MACHINE,
              Kinds.MACHINE_POOL,
              Kinds.ADDON_SET,
              Kinds.APPLICATION,
              Kinds.FLEET)
          .map(Kind::name)
          .collect(Collectors.toSet());

  static List<ActionButton> of(Resource resource, boolean suspended) {
    List<ActionButton> buttons = new ArrayList<>();
    HeldPlan held = resource.status().held();
    if (held != null) {
      // With the digest, a click approves the plan on the page and never a newer one.
      buttons.add(
          of(
              resource,
              "Approve",
              Action.Verb.APPROVE,
              "?digest=" + held.digest(),
              "Approve this? " + held.summary()));
    }
    if (suspended) {
      buttons.add(of(resource, "Resume", Action.Verb.RESUME, "", null));
      return buttons;
    }
    if (resource.kind().equals(Kinds.ROLLOUT.name()) && !CanaryView.ended(resource)) {
      buttons.add(
          of(
              resource,
              "Promote",
              Action.Verb.PROMOTE,
              "",
              "Promote the canary now, with no more steps and no more evidence?"));
      buttons.add(of(resource, "Abort", Action.Verb.ABORT, "", "Roll the canary back?"));
    }
    if (resource.kind().equals(Kinds.FLEET.name()) && !resource.ready()) {
      buttons.add(
          of(
              resource,
              "Abort",
              Action.Verb.ABORT,
              "",
              "Roll back every release that is under way?"));
    }
    if (SYNCED.contains(resource.kind())) {
      if (wasRolledBack(resource.status())) {
        buttons.add(
            of(resource, "Retry", Action.Verb.RETRY, "", "Try again what was rolled back?"));
      }
      buttons.add(of(resource, "Sync", Action.Verb.SYNC, "", null));
      buttons.add(
          of(
              resource,
              "Suspend",
              Action.Verb.SUSPEND,
              "",
              "Suspend it? Slipway then changes and heals nothing of it until it is resumed."));
    }
    return buttons;
  }

  /** To an Application's revision, or to the number of a Fleet's release. */
  static ActionButton rollback(Resource resource, String target) {
    String query = "?target=" + URLEncoder.encode(target, StandardCharsets.UTF_8);
    return new ActionButton(
        "Roll back",
        "rollback-" + target,
        hrefOf(resource, Action.Verb.ROLLBACK) + query,
        "Roll back to " + PageText.revision(target) + ", until the source moves on?");
  }

  /** As a pool, an Application and a Fleet each say it. */
  private static boolean wasRolledBack(Status status) {
    String rolledBack = RolloutStatus.Result.ROLLED_BACK.phase();
    return status.phase().equals(rolledBack)
        || status.details().at("/promotion/stage").asText().equals(rolledBack)
        || status.details().at("/releases/0/failure").isTextual();
  }

  private static ActionButton of(
      Resource resource, String label, Action.Verb verb, String query, @Nullable String question) {
    return new ActionButton(label, verb.wireName(), hrefOf(resource, verb) + query, question);
  }

  private static String hrefOf(Resource resource, Action.Verb verb) {
    return ResourceSummary.hrefOf(resource.key()) + "/actions/" + verb.wireName();
  }
}
