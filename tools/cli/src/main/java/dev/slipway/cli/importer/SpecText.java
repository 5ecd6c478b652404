package dev.slipway.cli.importer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.terminal.Printable;
import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.YamlWriter;
import java.util.List;
import java.util.regex.Pattern;

/** Writes the specs that pass validation, each under a comment that says where it came from. */
public final class SpecText {
  private static final Pattern SECRET_PATCH =
      Pattern.compile("(?s)(?=.*kind\\W+Secret\\b).*(\\bdata|\\\\ndata|stringData)\\b.*");

  private SpecText() {}

  public static String of(List<ImportedSpec> specs) {
    StringBuilder text = new StringBuilder();
    for (ImportedSpec spec : specs) {
      ObjectNode document = spec.document();
      List<String> faults = faults(document);
      faults.forEach(fault -> spec.remarks().refuse(new NotConvertible(fault)));
      if (!faults.isEmpty()) {
        continue;
      }
      DeclaredObject origin = spec.remarks().subject();
      List<String> holds = spec.remarks().holds();
      text.append("---\n").append(comment("From " + origin.title() + " in " + origin.file()));
      holds.forEach(hold -> text.append(comment("Left over: " + hold)));
      String yaml = YamlWriter.write(document);
      text.append(holds.isEmpty() ? yaml : yaml.replaceAll("(?m)^", "# "));
    }
    return text.toString();
  }

  private static List<String> faults(ObjectNode document) {
    if (document.findValues("kustomize").stream()
        .flatMap(changes -> changes.path("patches").valueStream())
        .anyMatch(patch -> SECRET_PATCH.matcher(patch.toString()).matches())) {
      return List.of(
          "one of its patches holds a Secret's values. Move that patch into the folder's kustomization.");
    }
    return Validation.of(
            List.of(Document.of(document.deepCopy())),
            Channel.forUsers("default", InputLimits.DEFAULT))
        .violations()
        .stream()
        .map(violation -> "Slipway would refuse " + violation.describe() + ".")
        .toList();
  }

  private static String comment(String text) {
    return "# " + Printable.line(ImportFindings.withoutLogins(text)) + "\n";
  }
}
