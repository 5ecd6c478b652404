package dev.slipway.cli.command.action;

import dev.slipway.cli.command.ActionTimeoutOption;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import picocli.CommandLine.Mixin;

/** Requests an action on a resource, and prints the answer of the service that owns its kind. */
abstract class ActionCommand extends ResourceCommand {
  @Mixin private ActionTimeoutOption timeout = new ActionTimeoutOption();

  private final Action.Verb verb;

  ActionCommand(Action.Verb verb) {
    this.verb = verb;
  }

  /** For a command whose options choose among verbs. */
  Action.Verb verb() {
    return verb;
  }

  /** Adds to the request what this verb needs. */
  ApiPath prepare(ApiPath request) {
    return request;
  }

  @Override
  protected final int run() throws InterruptedException {
    return requestAction(key(), verb(), prepare(ApiPath.action(key(), verb())), timeout.value());
  }
}
