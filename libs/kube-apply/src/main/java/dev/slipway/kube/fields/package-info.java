/** Who owns an object and each of its fields, and what the object asks of whoever applies it. */
@NullMarked
package dev.slipway.kube.fields;

import org.jspecify.annotations.NullMarked;
