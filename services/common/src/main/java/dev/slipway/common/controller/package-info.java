/** The API that controllers are written against. */
@NullMarked
package dev.slipway.common.controller;

import org.jspecify.annotations.NullMarked;
