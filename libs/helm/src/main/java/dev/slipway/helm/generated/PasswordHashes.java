package dev.slipway.helm.generated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import java.security.SecureRandom;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;

/**
 * Finds the password behind a bcrypt hash. Its salt makes each hash look generated, but one that
 * stayed when its password was changed would lock everyone out.
 */
public final class PasswordHashes {
  private static final Pattern HASH =
      Pattern.compile("\\$2[aby]\\$(0[4-9]|10)\\$[./A-Za-z0-9]{53}");
  private static final int LONGEST_PASSWORD = 72;

  /** Each try takes a twentieth of a second. */
  private static final int MAX_CANDIDATES = 200;

  private static final SecureRandom RANDOM = new SecureRandom();

  private PasswordHashes() {}

  record Bcrypt(String password) implements Derivation {
    @Override
    public List<String> inputs() {
      return List.of(password);
    }

    @Override
    public Derivation withInputs(UnaryOperator<String> change) {
      return new Bcrypt(change.apply(password));
    }

    @Override
    public boolean gives(String hash) {
      return HASH.matcher(hash).matches()
          && OpenBSDBCrypt.checkPassword(hash, password.getBytes(UTF_8));
    }

    @Override
    public String inPlaceOf(String sampled) {
      byte[] salt = new byte[16];
      RANDOM.nextBytes(salt);
      return OpenBSDBCrypt.generate("2a", password.getBytes(UTF_8), salt, 10);
    }

    @Override
    public String toString() {
      return "Bcrypt";
    }
  }

  /** The password of each hash in these fields, as far as it is among the candidates. */
  public static Map<String, Derivation> explain(
      Collection<GeneratedField> fields, Supplier<Stream<String>> candidates) {
    List<String> generated = GeneratedField.valuesOf(fields);
    Map<String, Derivation> passwords = new HashMap<>();
    for (String hash : generated.stream().filter(HASH.asMatchPredicate()).collect(toSet())) {
      Stream.concat(generated.stream(), candidates.get())
          .filter(
              text ->
                  !text.isEmpty()
                      && text.length() <= LONGEST_PASSWORD
                      && !HASH.matcher(text).matches())
          .distinct()
          .limit(MAX_CANDIDATES)
          .map(Bcrypt::new)
          .filter(password -> password.gives(hash))
          .findFirst()
          .ifPresent(password -> passwords.put(hash, password));
    }
    return passwords;
  }
}
