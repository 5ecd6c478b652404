package dev.slipway.cli.command.read;

import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import java.util.stream.Stream;

/** Reads the words of {@code get}, as kubectl does. */
final class GetArguments {
  private GetArguments() {}

  /** Each list or resource once, in the order given. */
  static List<ResourceArgument> parse(List<String> words) {
    long withSlash = words.stream().filter(word -> word.contains("/")).count();
    if (withSlash == words.size()) {
      return words.stream().map(ResourceArgument::parse).distinct().toList();
    }
    if (withSlash > 0) {
      throw new UsageFailure(
          "give each resource as KIND/NAME, or give the kinds and then plain names");
    }
    List<String> names = words.subList(1, words.size());
    List<String> kinds = List.of(words.get(0).split(",", -1));
    if (!names.isEmpty() && kinds.stream().anyMatch(GetArguments::isAll)) {
      throw new UsageFailure("all takes no name; give the kind");
    }
    return kinds.stream()
        .flatMap(
            word ->
                isAll(word)
                    ? Kinds.ALL.stream().map(kind -> new ResourceArgument(kind, null))
                    : Stream.of(ResourceArgument.parse(word)))
        .flatMap(kind -> names.isEmpty() ? Stream.of(kind) : names.stream().map(kind::followedBy))
        .distinct()
        .toList();
  }

  private static boolean isAll(String word) {
    return word.equalsIgnoreCase("all");
  }
}
