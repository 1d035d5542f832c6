import type { MutationRules } from '../mutation.js';

export const mutation: MutationRules = {
  grammar: 'rust',
  compiled: true,
  testsFrom: /^(?=#\[cfg\(test\)\]\s*mod \w+ \{)/m,
  words: { result: 'Default::default()' },
  query: `
    (binary_expression operator: _ @operator)
    (compound_assignment_expr operator: _ @operator)
    (boolean_literal) @operator
    (if_expression condition: [(binary_expression) (unary_expression) (call_expression) (identifier) (field_expression)] @condition)
    [(integer_literal) (float_literal)] @number
    (match_arm value: (string_literal) @string)
    (block (string_literal) @string)
    (return_expression (_) @result)
    (function_item return_type: (_) body: (block [(call_expression) (identifier) (macro_invocation)] @result .))
    (expression_statement [(call_expression) (macro_invocation) (assignment_expression) (compound_assignment_expr)]) @statement
    (call_expression
      function: (field_expression value: (_) @inner field: (_) @name)
      (#any-of? @name "trim" "rev" "abs" "round" "floor" "ceil" "filter" "skip" "max" "min")) @call
    (unary_expression ["!" "-"] (_) @inner) @call
    [(block) (match_arm)] @block
    ((match_arm pattern: (_) @name) @handler (#match? @name "^Err"))
    [(attribute_item) (array_type)] @skip`,
};
