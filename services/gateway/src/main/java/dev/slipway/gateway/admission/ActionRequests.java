package dev.slipway.gateway.admission;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Durations;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.cluster.SelectableCluster;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores actions for a resource's owner, and drops those that it has acknowledged. */
public final class ActionRequests {
  private static final int MAX_PENDING = 32;
  private static final int MAX_OBJECTS = 50;
  private static final Pattern OBJECT = Pattern.compile("[\\w.-]{1,100}(/[^/,\\s]{1,253}){1,2}");
  private static final Pattern TARGET = Pattern.compile("\\p{Graph}{1,253}");
  private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{1,64}");

  private static final Set<Action.Verb> VERBS_WITH_TARGET =
      Set.of(
          Action.Verb.ROLLBACK,
          Action.Verb.RESTORE,
          Action.Verb.RESTART,
          Action.Verb.REPLACE,
          Action.Verb.OPEN);

  private static final Set<Action.Verb> POOL_VERBS =
      Set.of(Action.Verb.RESTART, Action.Verb.REPLACE);

  private ActionRequests() {}

  /** Stores the action. An approval without a digest is for the plan that is held right now. */
  public static Accepted request(
      SpecCatalog catalog, Caller caller, ResourceCache cache, ActionRequest request) {
    ResourceKey key = ResourceNames.key(request.kind(), request.namespace(), request.name());
    caller.require(Role.OPERATOR, key.namespace());
    AdminRules.checkAction(caller, key, request.verb());
    catalog.lock(List.of(key));
    Desired target = catalog.require(key);
    if (key.kind().equals(Kinds.MACHINE.name()) && POOL_VERBS.contains(request.verb())) {
      return request(catalog, caller, cache, redirectToPool(target, request));
    }
    if (request.verb() == Action.Verb.OPEN) {
      return openWindow(catalog, caller, target, request);
    }
    if (target.actions().size() >= MAX_PENDING) {
      throw Refusal.conflict(
          "the limit of "
              + MAX_PENDING
              + " actions that wait for the owner is reached; check that its service runs");
    }
    checkArguments(request, key);
    Action action =
        new Action(
            UUID.randomUUID().toString(),
            request.verb(),
            digest(request, cache.statusOf(target)),
            request.only(),
            request.target(),
            Instant.now().truncatedTo(ChronoUnit.SECONDS),
            caller.name());
    boolean suspended =
        request.verb() == Action.Verb.SUSPEND
            || (target.suspended() && request.verb() != Action.Verb.RESUME);
    catalog.update(
        List.of(
            target.withActions(
                suspended, Stream.concat(target.actions().stream(), Stream.of(action)).toList())));
    AuditTrail.record(catalog, caller, List.of(AuditEvent.request(action, target)));
    return new Accepted(
        List.of(Accepted.Item.of(target, Accepted.Effect.REQUESTED, action.id())), false);
  }

  public static Action.Verb verbNamed(String word) {
    List<String> verbs = Arrays.stream(Action.Verb.values()).map(Action.Verb::wireName).toList();
    return Action.Verb.named(word)
        .orElseThrow(
            () -> Refusal.notFound("there is no such action; " + Suggestions.nearest(word, verbs)));
  }

  public static Desired withoutAcknowledged(Desired desired, Status status) {
    return desired.withActions(
        desired.suspended(),
        desired.actions().stream().filter(action -> !status.acknowledges(action.id())).toList());
  }

  /** Several services read the window, so it is kept in the cluster's metadata. */
  private static Accepted openWindow(
      SpecCatalog catalog, Caller caller, Desired cluster, ActionRequest request) {
    checkArguments(request, cluster.key());
    if (!(ParsedDesired.of(cluster).spec() instanceof SelectableCluster spec)
        || spec.maintenance() == null) {
      throw Refusal.conflict(
          "open is for a Cluster or an ExternalCluster that has spec.maintenance");
    }
    Duration duration =
        Durations.parse(requireNonNullElse(request.target(), "1h"))
            .filter(given -> given.compareTo(MaintenanceSchedule.LONGEST_WINDOW) <= 0)
            .orElseThrow(
                () ->
                    Refusal.badRequest(
                        "target: must be a duration of at most "
                            + Durations.format(MaintenanceSchedule.LONGEST_WINDOW)
                            + ", such as 2h"));
    String until = Instant.now().truncatedTo(ChronoUnit.SECONDS).plus(duration).toString();
    Map<String, String> annotations = new HashMap<>(cluster.metadata().annotations());
    annotations.put(MaintenanceSchedule.OPEN_UNTIL, until);
    catalog.update(List.of(cluster.with(cluster.metadata().withAnnotations(annotations))));
    AuditTrail.record(
        catalog,
        caller,
        List.of(
            new AuditEvent(
                request.verb().wireName(),
                cluster.key(),
                cluster.metadata().generation(),
                "until " + until)));
    return new Accepted(List.of(Accepted.Item.of(cluster, Accepted.Effect.UPDATED)), false);
  }

  /** Redirects a member's restart or replacement to its pool, which knows when that is safe. */
  private static ActionRequest redirectToPool(Desired machine, ActionRequest request) {
    String name = machine.metadata().name();
    if (request.target() != null) {
      throw Refusal.badRequest("target: leave it out, since the request is for Machine " + name);
    }
    if (machine.metadata().ownerReferences().isEmpty()) {
      throw Refusal.conflict(
          "Machine %s is in no MachinePool, and %s is only for a pool or its members"
              .formatted(name, request.verb().wireName()));
    }
    OwnerReference pool = machine.metadata().ownerReferences().get(0);
    return new ActionRequest(
        pool.kind(),
        request.namespace(),
        pool.name(),
        request.verb(),
        request.digest(),
        request.only(),
        name);
  }

  private static void checkArguments(ActionRequest request, ResourceKey key) {
    if (!request.only().isEmpty()
        && (request.verb() != Action.Verb.SYNC || !key.kind().equals(Kinds.APPLICATION.name()))) {
      throw Refusal.badRequest("only: goes only with the sync of an Application");
    }
    if (request.only().size() > MAX_OBJECTS
        || !request.only().stream().allMatch(name -> OBJECT.matcher(name).matches())) {
      throw Refusal.badRequest(
          "only: takes up to "
              + MAX_OBJECTS
              + " objects, each as Kind/namespace/name or Kind/name");
    }
    String target = request.target();
    boolean takesTarget = VERBS_WITH_TARGET.contains(request.verb());
    if (target != null && (!takesTarget || !TARGET.matcher(target).matches())) {
      throw Refusal.badRequest(
          "target: goes only with rollback, restore, restart, replace or open, and names a revision, a snapshot, a member or a duration");
    }
  }

  private static @Nullable String digest(ActionRequest request, Optional<Status> status) {
    String given = request.digest();
    if (given != null
        && (request.verb() != Action.Verb.APPROVE || !DIGEST.matcher(given).matches())) {
      throw Refusal.badRequest("digest: goes only with approve, and must be that of status.held");
    }
    if (given != null || request.verb() != Action.Verb.APPROVE) {
      return given;
    }
    return status
        .map(Status::held)
        .map(HeldPlan::digest)
        .orElseThrow(() -> Refusal.conflict("nothing is held for approval"));
  }
}
