import type { MutationRules } from '../mutation.js';

export const mutation: MutationRules = {
  grammar: 'go',
  compiled: true,
  query: `
    (binary_expression operator: _ @operator)
    (assignment_statement operator: _ @operator)
    [(true) (false) "++" "--"] @operator
    (if_statement condition: (_) @condition)
    [(int_literal) (float_literal)] @number
    (return_statement (expression_list (interpreted_string_literal) @string))
    (expression_statement (call_expression arguments: (argument_list (interpreted_string_literal) @string)))
    [(expression_statement) (assignment_statement) (continue_statement)] @statement
    (call_expression
      function: (selector_expression field: (_) @name) (#any-of? @name "ToLower" "ToUpper" "TrimSpace" "Abs" "Round" "Floor" "Ceil")
      arguments: (argument_list . (_) @inner)) @call
    (unary_expression operator: ["!" "-"] operand: (_) @inner) @call
    [(block) (expression_case) (default_case) (type_case)] @block
    (if_statement condition: (_) @name (#match? @name "^[eE]rr\\\\w* != nil$") consequence: (_) @handler)`,
};
