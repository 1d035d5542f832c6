import type { Program } from './support.js';

export const topics = 'apples boots candles drums easels flutes gloves hammers inks'.split(' ');
const regions = 'north south east west coast island valley harbour desert forest'.split(' ');

export const requirement = `Write a Python command-line program that prices an order, as a package named shop with its own unit tests.
Each kind of goods (${topics.join(', ')}) has a module with its price in each region.
It takes the goods, the region and the quantity as arguments and prints the total in cents.
${regions.map((region, at) => `- In the ${region} region an item costs ${100 + at} cents, ten or more items get a tenth off, and a negative quantity is an error.`).join('\n')}

\`\`\`
$ python main.py drums east 2
204
\`\`\``;

export const pricing = (topic: string, region: string, cents: number): string => `def ${topic}_${region}(quantity):
    """The price of ${topic} in the ${region} region."""
    if quantity < 0:
        raise ValueError("the quantity of ${topic} for the ${region} region cannot be negative")
    subtotal = quantity * ${cents}
    if quantity >= BULK:
        # The discount is rounded in the customer's favour.
        subtotal = discounted(subtotal, percent=10)
    return subtotal
`;

export const goods = (topic: string, names = regions): string =>
  [
    'from shop.money import discounted\n\nBULK = 10\n',
    ...names.map((region, at) => pricing(topic, region, 100 + at)),
  ].join('\n\n');

/** Fifteen files, in the order of their imports. */
export const shop: Program = {
  'shop/__init__.py': '"""Prices orders."""\n',
  'shop/money.py': 'def discounted(cents, percent):\n    return cents * (100 - percent) // 100\n',
  'shop/goods/__init__.py': '"""One module for each kind of goods."""\n',
  ...Object.fromEntries(topics.map((topic) => [`shop/goods/${topic}.py`, goods(topic)])),
  'shop/orders.py': `from shop.goods import ${topics.join(', ')}

GOODS = {${topics.map((topic) => `"${topic}": ${topic}`).join(', ')}}


def total(goods, region, quantity):
    return getattr(GOODS[goods], f"{goods}_{region}")(quantity)
`,
  'main.py': `import sys

from shop.orders import total

if len(sys.argv) != 4:
    sys.exit("usage: main.py GOODS REGION QUANTITY")
print(total(sys.argv[1], sys.argv[2], int(sys.argv[3])))
`,
  'tests/test_orders.py': `import unittest

from shop.orders import total


class Orders(unittest.TestCase):
    def test_bulk(self):
        self.assertEqual(total("inks", "north", 10), 900)
`,
};

export const planOf = (decisions: string): string =>
  `<INFO>\nDecisions: ${decisions}\nFiles:\n${Object.keys(shop)
    .map((path) => `- ${path}: one part of the shop`)
    .join('\n')}`;
