package dev.slipway.cli.client;

import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.Action;
import picocli.CommandLine.Mixin;

/** Asks a resource's owner for an action, and reports what it answers. */
abstract class ActionCommand extends ResourceCommand {
  @Mixin private ActionOptions action = new ActionOptions();

  private final Action.Verb verb;

  ActionCommand(Shell shell, Action.Verb verb) {
    super(shell);
    this.verb = verb;
  }

  /** For a command whose options choose among verbs. */
  Action.Verb verb() {
    return verb;
  }

  /** Adds to the request what this verb needs. */
  Route prepare(Gateway gateway, Route request) {
    return request;
  }

  @Override
  final int run() throws InterruptedException {
    Gateway gateway = gateway();
    Route request = prepare(gateway, route().at("actions").at(verb().wireName()));
    return action.ask(this, gateway, request, verb(), label());
  }
}
