package dev.slipway.addons.helm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Durations;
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
 */
public record HelmCommand(
    Verb verb,
    String namespace,
    String release,
    Duration timeout,
    List<String> flags,
    List<String> operands,
    @Nullable ObjectNode values) {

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

  public HelmCommand with(String flag) {
    List<String> more = Stream.concat(flags.stream(), Stream.of(flag)).toList();
    return new HelmCommand(verb, namespace, release, timeout, more, operands, values);
  }

  List<String> arguments(Path kubeconfig) {
    List<String> words = new ArrayList<>();
    words.add(verb.word());
    // It comes early: a process is known by it, and only the start of a long command line can be
    // read.
    words.add("--kubeconfig=" + kubeconfig);
    words.add("--namespace=" + namespace);
    words.add("--timeout=" + Durations.format(timeout));
    words.addAll(flags);
    if (values != null) {
      words.add("--values=-");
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
