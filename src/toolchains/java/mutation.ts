import type { MutationRules } from '../mutation.js';

export const mutation: MutationRules = {
  grammar: 'java',
  compiled: true,
  query: `
    (binary_expression operator: _ @operator)
    (assignment_expression operator: _ @operator)
    [(true) (false) "++" "--"] @operator
    (if_statement condition: (parenthesized_expression (_) @condition))
    (ternary_expression condition: (_) @condition)
    [(decimal_integer_literal) (decimal_floating_point_literal)] @number
    (return_statement (string_literal) @string)
    (expression_statement (method_invocation arguments: (argument_list (string_literal) @string)))
    [(expression_statement) (continue_statement)] @statement
    (method_invocation object: (_) @inner name: (_) @name
      (#any-of? @name "trim" "strip" "toLowerCase" "toUpperCase" "reversed" "filter" "sorted" "distinct")) @call
    (method_invocation name: (_) @name (#any-of? @name "abs" "round" "floor" "ceil" "max" "min")
      arguments: (argument_list . (_) @inner)) @call
    (unary_expression operator: ["!" "-"] operand: (_) @inner) @call
    [(block) (constructor_body) (switch_block_statement_group) (switch_rule)] @block
    (catch_clause body: (_) @handler)
    (annotation) @skip`,
};
