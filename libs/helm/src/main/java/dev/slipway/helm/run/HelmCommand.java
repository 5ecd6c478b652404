package dev.slipway.helm.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Durations;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of helm. Whatever a user wrote is the value in a {@code --name=value} word or comes
 * after {@code --}, so none of it can be read as a flag.
 *
 * @param operands those after the release's name
 * @param values for standard input; null if the verb takes none
 * @param objects what to deploy in place of what the chart renders to; null for just that
 */
@RecordBuilder
public record HelmCommand(
    Verb verb,
    String namespace,
    String release,
    Duration timeout,
    List<String> flags,
    List<String> operands,
    @Nullable ObjectNode values,
    @Nullable String objects)
    implements HelmCommandBuilder.With {

  /** What helm is asked to do. */
  public enum Verb {
    INSTALL,
    UPGRADE,
    ROLLBACK,
    UNINSTALL;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** Whether it applies the chart and values of the spec. */
    public boolean deploys() {
      return this == INSTALL || this == UPGRADE;
    }
  }

  public HelmCommand plusFlag(String flag) {
    return withFlags(Stream.concat(flags.stream(), Stream.of(flag)).toList());
  }

  List<String> arguments(Path kubeconfig) {
    List<String> words = new ArrayList<>();
    words.add(verb.word());
    // This flag identifies the process, and only the start of a long command line can be read.
    words.add("--kubeconfig=" + kubeconfig);
    words.add("--namespace=" + namespace);
    words.add("--timeout=" + Durations.format(timeout));
    words.addAll(flags);
    if (values != null) {
      words.add("--values=-");
    }
    if (objects != null) {
      words.add(PostRenderer.FLAG);
    }
    words.add("--");
    words.add(release);
    words.addAll(operands);
    return words;
  }

  @Override
  public String toString() {
    return "helm " + verb.word() + " " + namespace + "/" + release;
  }
}
