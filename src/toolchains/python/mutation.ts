import type { MutationRules } from '../mutation.js';

export const mutation: MutationRules = {
  grammar: 'python',
  swaps: {
    ...{ and: ['or'], or: ['and'], True: ['False'], False: ['True'], '/': ['//'], '//': ['/'], '**': ['*'] },
    ...{ in: ['not in'], 'not in': ['in'], is: ['is not'], 'is not': ['is'], break: ['continue'] },
  },
  words: { yes: 'True', no: 'False', statement: 'pass', result: 'None' },
  query: `
    (binary_operator operator: _ @operator)
    (boolean_operator operator: _ @operator)
    (comparison_operator operators: _ @operator)
    (augmented_assignment operator: _ @operator)
    [(true) (false) (break_statement)] @operator
    (if_statement condition: (_) @condition)
    (elif_clause condition: (_) @condition)
    (if_clause (_) @condition)
    (conditional_expression . (_) . (_) @condition)
    [(integer) (float)] @number
    (return_statement (_) @result)
    (return_statement (string) @string)
    (assignment right: (string) @string)
    (conditional_expression (string) @string)
    (expression_statement [(call) (await) (yield) (augmented_assignment) (assignment left: [(attribute) (subscript)])]) @statement
    [(raise_statement) (continue_statement) (delete_statement)] @statement
    (call
      function: (identifier) @name (#any-of? @name "round" "abs" "int" "sorted" "reversed" "set" "max" "min" "floor" "ceil")
      arguments: (argument_list . (expression) @inner)) @call
    (call
      function: (attribute object: (_) @inner attribute: (identifier) @name)
      (#any-of? @name "lower" "upper" "casefold" "title" "capitalize" "replace" "copy")) @call
    (not_operator argument: (_) @inner) @call
    (unary_operator argument: (_) @inner) @call
    (block) @block
    (except_clause (block) @handler)
    [(type) (decorator) (assert_statement) (import_from_statement)] @skip
    ((comparison_operator . (identifier) @name) @skip (#eq? @name "__name__"))
    (if_statement condition: (_) @name (#match? @name "TYPE_CHECKING$")) @skip`,
};
