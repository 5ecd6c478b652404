package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.application.Variables;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.status.SourceReason;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns kustomize's output into manifests, with its variables substituted object by object. */
final class PostBuild {
  private static final Pattern DOCUMENT_START = Pattern.compile("(?md)^---\n");

  private final ManifestParser manifests;
  private final @Nullable Variables variables;
  private final String salt;
  private final SourceLimits limits;

  PostBuild(
      ManifestParser manifests,
      @Nullable Substitute substitute,
      SecretInputs secrets,
      SourceLimits limits) {
    this.manifests = manifests;
    this.variables = substitute == null ? null : secrets.with(substitute);
    this.salt = secrets.salt();
    this.limits = limits;
  }

  /** The texts that came from Secrets. */
  Set<String> secrets() {
    return variables == null ? Set.of() : Set.copyOf(variables.revealed());
  }

  /** A document at a time, since a tree takes many times the memory of its text. */
  void add(byte[] output, boolean decrypted) {
    int number = 0;
    Iterator<String> documents = DOCUMENT_START.splitAsStream(new String(output, UTF_8)).iterator();
    while (documents.hasNext()) {
      String text = documents.next();
      // Line numbers are left out, since they would match no file.
      String origin = "the kustomization's output, document " + ++number;
      for (JsonNode object : ManifestParser.documents(origin, text.getBytes(UTF_8), limits)) {
        if (variables == null
            || !text.contains("$")
            || Variables.isDisabledFor(object)
            || manifests.excludes(object)) {
          manifests.addObject(origin, object);
        } else {
          addSubstituted(origin, object, text, variables, decrypted);
        }
      }
    }
  }

  private void addSubstituted(
      String origin, JsonNode object, String text, Variables values, boolean decrypted) {
    ObjectId id = ObjectId.of(object);
    int usesBefore = values.secretUses();
    List<Document> expanded;
    try {
      // Statuses, results and the inventory name every object.
      var unused =
          values.expand(
              Stream.of("/apiVersion", "/kind", "/metadata/namespace", "/metadata/name")
                  .map(field -> object.at(field).asText())
                  .collect(joining(" ")));
      if (values.secretUses() > usesBefore) {
        throw new SourceException(
            SourceReason.SUBSTITUTION_FAILED,
            id + ": its name would show a Secret's value",
            "If the value is no secret, move it to spec.substitute.values.");
      }
      expanded = Documents.read(values.expand(text).getBytes(UTF_8), limits.ofOneFile());
    } catch (UnreadableText e) {
      throw failed(id, "a variable's value makes it invalid YAML");
    } catch (IllegalArgumentException e) {
      // In a decrypted Secret, what looks like a variable may be part of a password.
      throw failed(
          id,
          decrypted && id.isSecret()
              ? "it has a variable that has no value or cannot be expanded"
              : ErrorMessages.describe(e));
    }
    boolean secret = values.secretUses() > usesBefore;
    try {
      expanded.forEach(each -> manifests.addObject(origin, each.content(), secret ? salt : null));
    } catch (SourceException e) {
      throw new SourceException(
          e.obstacle()
              .withMessage(new Redaction(values.revealed()).masked(e.obstacle().message())));
    }
  }

  private static SourceException failed(ObjectId id, String why) {
    return new SourceException(SourceReason.SUBSTITUTION_FAILED, id + ": " + why);
  }
}
