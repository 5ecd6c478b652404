package dev.slipway.reconciler.status;

import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.ConditionReason;

/** Why an Application's sync or deletion is not complete. */
public enum ApplicationReason implements ConditionReason {
  DEPENDENCY_NOT_FOUND("Apply it, or check spec.dependsOn."),
  WAITING_FOR_DEPENDENCY("See what it waits for: slipway describe {KIND} {NAME}"),
  SUPERSEDED("Nothing; its sync starts at once."),
  UNKNOWN_OBJECT("Name it as Kind/namespace/name, or run: slipway sync application {NAME}"),
  PARTLY_SYNCED("The next commit brings the rest, and so does: slipway sync application {NAME}"),
  WAITING_FOR_SYNC(
      "See what would change with slipway diff, and then run: slipway sync application {NAME}"),
  NAMESPACE_NOT_LABELLED(
      "Check spec.namespaceLabels, and that its account may patch the Namespace. If the label is of an Application that is gone, remove it with kubectl label."),
  APPLY_FAILED("See them all: slipway results application {NAME}"),
  UNSUPPORTED_KIND("Install the kind's CRD, or check the object's apiVersion and kind."),
  OWNERSHIP_CONFLICT(
      "Declare it in one Application only. If the other is gone, remove the object's label "
          + OwnerMark.LABEL
          + "."),
  WAITING_FOR_HEALTH(
      "See its Pods and events with slipway describe, or use kubectl. The sync goes on when it is healthy."),
  DEGRADED(
      "See its Pods and events: slipway describe application {NAME}. Mend the cause, and it recovers by itself."),
  WAVE_TIMED_OUT(WAITING_FOR_HEALTH.advice),
  DRIFTED("To put it back, run: slipway sync application {NAME}"),
  CONTESTED(
      "Stop the other writer, take the field out of the source, or list it in spec.ignoreDifferences."),
  REPLACEMENT_HELD(
      "To go ahead, run: slipway approve application {NAME}. If it is a mistake, mend the source."),
  PRUNE_HELD(REPLACEMENT_HELD.advice),
  PRUNE_FAILED(APPLY_FAILED.advice),
  WAITING_FOR_NEIGHBOUR("Nothing; it waits a minute at most, and may then ask for approval."),
  WAITING_FOR_DELETION("Look at its finalizers."),
  WAITING_FOR_HOOK(
      "Look at it with kubectl describe and kubectl logs. The sync goes on when it succeeds."),
  HOOK_NOT_STARTED("Remove the cause; the hook is tried again."),
  HOOK_FAILED(
      "Look at it with kubectl describe and kubectl logs. Push a fix, or run it again: slipway sync application {NAME}"),
  HOOK_TIMED_OUT(
      "Look at it with kubectl describe and kubectl logs. The sync goes on if it succeeds, and a new commit takes over."),
  REMOVING_HOOKS("Nothing."),
  GENERATED_VALUE_LOST(
      "Put it back, as from a backup: a new one would not open what the old one did. To make it anew, run: slipway approve application {NAME}. To make all generated values anew, run: slipway sync application {NAME} --regenerate"),
  /** Of the condition GeneratedValuesKept: a lost value was generated again. */
  MADE_ANEW(""),
  /** Of the condition GeneratedValuesKept: a kept value lacks a change that the chart asks for. */
  CHANGE_LEFT_OUT(""),
  /** Of the condition FailureHooks: an on-failure hook is running. */
  RUNNING(""),
  /** Of the condition FailureHooks: an on-failure hook has failed. */
  FAILED(""),
  /** Of the condition RolledBack: a rollback keeps the Application at an earlier revision. */
  ROLLED_BACK("");

  private final String advice;

  ApplicationReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
