package dev.slipway.reference;

import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/** Finds the links of a checkout that lead to no file, or to no heading of that file. */
final class LinkChecker {
  private static final Parser MARKDOWN =
      Parser.builder().extensions(List.of(TablesExtension.create())).build();
  private static final Pattern ABSOLUTE_URL = Pattern.compile("([a-zA-Z][\\w+.-]*:|//).*");

  /** A page's path from the root, as a comment, a message or an alert names it. */
  private static final Pattern PAGE_PATH =
      Pattern.compile("(?<![\\w/.-])(?:\\.\\./)*(docs/[\\w./-]+\\.md(?:#[\\w-]+)?)");

  private record Page(List<String> links, Set<String> anchors) {}

  private final Checkout checkout;
  private final Map<Path, Page> pages = new HashMap<>();

  LinkChecker(Checkout checkout) {
    this.checkout = checkout;
  }

  /** Each as {@code FILE: LINK}. */
  List<String> brokenInMarkdown() {
    return checkout.files().stream()
        .filter(LinkChecker::isMarkdown)
        .flatMap(
            file ->
                page(file).links().stream()
                    .filter(
                        link ->
                            !ABSOLUTE_URL.matcher(link).matches() && !leadsSomewhere(file, link))
                    .map(link -> file + ": " + link))
        .toList();
  }

  /** What a release has recorded is left out, since it is never edited. */
  List<String> brokenInOtherFiles() {
    return checkout.files().stream()
        .filter(
            file -> !isMarkdown(file) && !file.startsWith("tools/testing/compatibility/releases"))
        .flatMap(
            file ->
                PAGE_PATH
                    .matcher(checkout.read(file))
                    .results()
                    .map(found -> found.group(1))
                    .filter(link -> !leadsSomewhere(file, "/" + link))
                    .map(link -> file + ": " + link))
        .toList();
  }

  private boolean leadsSomewhere(Path from, String link) {
    URI uri = URI.create(link.replace(" ", "%20"));
    String path = uri.getPath();
    Path target =
        path.isEmpty()
            ? from
            : path.startsWith("/")
                ? Path.of(path.substring(1))
                : from.resolveSibling(path).normalize();
    if (target.startsWith("..") || !Files.exists(checkout.root().resolve(target))) {
      return false;
    }
    return uri.getFragment() == null
        || !isMarkdown(target)
        || page(target).anchors().contains(uri.getFragment());
  }

  private static boolean isMarkdown(Path file) {
    return file.toString().endsWith(".md");
  }

  private Page page(Path file) {
    return pages.computeIfAbsent(file, unused -> parse(checkout.read(file)));
  }

  private static Page parse(String markdown) {
    Page page = new Page(new ArrayList<>(), new HashSet<>());
    IdGenerator anchors = IdGenerator.builder().build();
    descendants(MARKDOWN.parse(markdown))
        .forEachOrdered(
            node -> {
              if (node instanceof Link link) {
                page.links().add(link.getDestination());
              } else if (node instanceof Image image) {
                page.links().add(image.getDestination());
              } else if (node instanceof Heading) {
                page.anchors()
                    .add(
                        anchors.generateId(
                            descendants(node).map(LinkChecker::literal).collect(joining())));
              }
            });
    return page;
  }

  private static String literal(Node node) {
    return node instanceof Text text
        ? text.getLiteral()
        : node instanceof Code code ? code.getLiteral() : "";
  }

  private static Stream<Node> descendants(Node parent) {
    return Stream.iterate(parent.getFirstChild(), child -> child != null, Node::getNext)
        .flatMap(child -> Stream.concat(Stream.of(child), descendants(child)));
  }
}
