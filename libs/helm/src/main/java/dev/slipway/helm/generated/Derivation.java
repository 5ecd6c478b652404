package dev.slipway.helm.generated;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The inputs of a hash or a ciphertext. Its salt makes such a value look generated, but it may be
 * kept only while its inputs stay the same.
 */
public sealed interface Derivation
    permits PasswordHashes.Bcrypt, Ciphertexts.Aes, Derivation.Unknown {
  List<String> inputs();

  Derivation withInputs(UnaryOperator<String> change);

  /** Whether a value may have come from these inputs. */
  boolean gives(String value);

  /** A value for these inputs, to replace one that was rendered from others. */
  String inPlaceOf(String sampled);

  /** A value that may be encrypted, and whose inputs were not found. */
  record Unknown() implements Derivation {
    @Override
    public List<String> inputs() {
      return List.of();
    }

    @Override
    public Derivation withInputs(UnaryOperator<String> change) {
      return this;
    }

    @Override
    public boolean gives(String value) {
      return true;
    }

    @Override
    public String inPlaceOf(String sampled) {
      return sampled;
    }
  }
}
