package dev.slipway.cli.command.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.RequestRefused;
import dev.slipway.cli.input.SpecDocuments;
import dev.slipway.cli.printer.DiffPrinter;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.terminal.EditorFile;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.YamlWriter;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "edit",
    description = {
      "Change a resource in your editor: KUBE_EDITOR, EDITOR or vi.",
      "When you quit, it prints the diff and applies the change. It does not prompt. A spec with faults opens again, with the faults on top; quit without a change to give up.",
      "It applies nothing if someone else has changed the resource meanwhile. Whenever your change is not applied, it is kept in a file."
    },
    footer =
        "%nExamples:%n  slipway edit application shop%n  slipway edit machinepool/general --dry-run")
public final class EditCommand extends ResourceCommand {
  private static final int MOST_TRIES = 5;

  @Option(names = "--dry-run", description = "Print the diff, keep the file, and apply nothing.")
  private boolean dryRun;

  @Override
  protected int run() throws InterruptedException {
    if (Kinds.named(key().kind()).orElseThrow().author() != Kind.Author.USER) {
      throw new CommandFailure("only Slipway writes a " + key().kind());
    }
    GatewayClient gateway = gateway();
    JsonNode original = gateway.get(route());
    Resource resource = Json.read(original, Resource.class);
    if (!resource.metadata().ownerReferences().isEmpty()) {
      OwnerReference owner = resource.metadata().ownerReferences().get(0);
      throw new CommandFailure(
          "%s is written by %s %s; edit that instead"
              .formatted(label(), owner.kind(), owner.name()));
    }
    String opened = EditText.withHeader(YamlWriter.write(EditText.editable(original)), List.of());
    EditorFile file = new EditorFile(shell);
    try {
      editUntilTaken(gateway, original, file, opened);
      return DONE;
    } finally {
      if (!file.deleteUnlessChangedFrom(opened)) {
        shell.err().line("Your text is kept in " + file.path());
      }
    }
  }

  private void editUntilTaken(
      GatewayClient gateway, JsonNode original, EditorFile file, String opened)
      throws InterruptedException {
    String text = opened;
    while (true) {
      String body = EditText.body(file.edit(text));
      if (EditText.isEmpty(body) || body.equals(EditText.body(opened))) {
        file.delete();
        shell.err().line("Nothing was changed.");
        return;
      }
      if (body.equals(EditText.body(text))) {
        List<String> faults = EditText.faultsIn(text);
        shell.err().lines(faults);
        throw new CommandFailure(
            DisplayText.count(faults.size(), "fault") + "; nothing was applied");
      }
      List<String> faults = submit(gateway, original, body);
      if (faults.isEmpty()) {
        if (!dryRun) {
          file.delete();
        }
        return;
      }
      text = EditText.withHeader(body, faults);
    }
  }

  /** Returns the faults that the user can mend in the text; none if it was taken. */
  private List<String> submit(GatewayClient gateway, JsonNode original, String body) {
    SpecDocuments specs = SpecDocuments.of(EditText.PLACE, shell.workingDirectory(), body);
    List<String> faults = specs.faults(namespace);
    if (!faults.isEmpty()) {
      return faults;
    }
    JsonNode documents = Json.read(specs.json(), JsonNode.class);
    if (documents.size() != 1 || !keyOf(documents.get(0)).equals(key())) {
      return List.of(
          "The file must hold just " + label() + "; its kind, name and namespace cannot change");
    }
    ObjectNode edited = (ObjectNode) documents.get(0);
    try {
      // The timeout is short, so that a service that is down does not hold up the change.
      ApiPath preview = ApiPath.diff().with("namespace", namespace).with("timeout", "10s");
      shell
          .out()
          .lines(
              DiffPrinter.lines(
                  send(gateway, original, edited, json -> gateway.diff(preview, json)), namespace));
      if (!dryRun) {
        ApiPath apply = ApiPath.apply().with("namespace", namespace);
        print(send(gateway, original, edited, json -> gateway.post(apply, json)));
      }
      return List.of();
    } catch (RequestRefused e) {
      if (e.violations().isEmpty()) {
        throw e;
      }
      return specs.located(e.violations());
    }
  }

  /**
   * Sends the text with the present resourceVersion, if the resource is still what the user was
   * shown. The version alone says too little, since an action such as a sync changes it too.
   */
  private <T> T send(
      GatewayClient gateway, JsonNode original, ObjectNode edited, Function<byte[], T> request) {
    for (int tries = 1; ; tries++) {
      JsonNode present = gateway.get(route());
      if (!EditText.editable(present).equals(EditText.editable(original))
          || !present.at("/metadata/uid").equals(original.at("/metadata/uid"))) {
        throw new CommandFailure(
            "%s was changed while you edited it, so nothing was applied; edit it again, or see who changed it with `%s`"
                .formatted(label(), DisplayText.command("audit", key())));
      }
      edited
          .withObjectProperty("metadata")
          .set("resourceVersion", present.at("/metadata/resourceVersion"));
      try {
        return request.apply(Json.bytes(edited));
      } catch (RequestRefused e) {
        if (tries == MOST_TRIES || !e.isStale()) {
          throw e;
        }
      }
    }
  }

  private ResourceKey keyOf(JsonNode document) {
    return new ResourceKey(
        document.path("kind").asText(),
        document.at("/metadata/namespace").asText(namespace),
        document.at("/metadata/name").asText());
  }
}
