package dev.slipway.model.kinds;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Status;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes the {@code slipway} commands in a text work when they are pasted, by naming the namespace.
 * A command that names one already stays as it is, and so does the mere mention of a command.
 */
public final class CommandHints {
  private static final String DEFAULT_NAMESPACE = "default";
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?<![\\w/.-])slipway (?<verb>[a-z]+) (?<subject>\\w(?:[\\w,/.-]*\\w)?)"
              + "(?<name> (?!slipway )\\w(?:[\\w.-]*\\w)?)?");

  /** A namespace option among the next words of the same clause. */
  private static final Pattern NAMESPACE_FOLLOWS =
      Pattern.compile("(?: (?!slipway )\\S*[^\\s.,;:`]){0,6}? (?:-n|--namespace|-A)\\b");

  private static final Set<String> TAKE_ONLY_A_NAME = Set.of("kubeconfig", "talosconfig");

  private static final List<String> FIELDS_FOR_PEOPLE = List.of("message", "advice");

  private CommandHints() {}

  public static String inNamespace(String namespace, String text) {
    if (namespace.equals(DEFAULT_NAMESPACE) || !text.contains("slipway ")) {
      return text;
    }
    StringBuilder hinted = new StringBuilder();
    int copied = 0;
    for (Matcher command = COMMAND.matcher(text); command.find(); ) {
      int end = endOfSubject(command);
      if (end >= 0 && !NAMESPACE_FOLLOWS.matcher(text).region(end, text.length()).lookingAt()) {
        hinted.append(text, copied, end).append(" -n ").append(namespace);
        copied = end;
      }
    }
    return hinted.append(text, copied, text.length()).toString();
  }

  /** In every message and advice: of its conditions, its answers to actions, and its details. */
  public static Status inNamespace(String namespace, Status status) {
    if (namespace.equals(DEFAULT_NAMESPACE)) {
      return status;
    }
    ObjectNode json = status.toJson().deepCopy();
    return rewrite(namespace, json) ? Json.read(json, Status.class) : status;
  }

  /** Returns whether it changed anything. */
  private static boolean rewrite(String namespace, JsonNode value) {
    boolean changed = false;
    for (String field : FIELDS_FOR_PEOPLE) {
      String text = value.path(field).textValue();
      String hinted = text == null ? null : inNamespace(namespace, text);
      if (!Objects.equals(text, hinted)) {
        ((ObjectNode) value).put(field, hinted);
        changed = true;
      }
    }
    for (JsonNode child : value) {
      changed |= rewrite(namespace, child);
    }
    return changed;
  }

  /** Where the words that name a resource or a list end; -1 if there are none. */
  private static int endOfSubject(Matcher command) {
    String verb = command.group("verb");
    String subject = command.group("subject");
    if (TAKE_ONLY_A_NAME.contains(verb) || (verb.equals("get") && subject.equals("all"))) {
      return command.end("subject");
    }
    Kind<?, ?> kind = KindAliases.find(subject.split("[,/]", -1)[0]).orElse(null);
    if (kind == null) {
      return -1;
    }
    boolean whole = subject.matches(".*[,/].*") || subject.equals(kind.plural());
    return whole ? command.end("subject") : command.end("name");
  }
}
